// Turns a file's findings into warnings, or into the refusal to replace it. This is the only place that
// decides how serious a loss is:
//
//   Derived data, such as a thumbnail, is dropped   no message
//   A step or an option removes content             a warning
//   Any other content is dropped or altered         a warning; in place, a failure unless --allow-loss
#pragma once

#include <string>
#include <vector>

#include "codecs/codec.hpp"

namespace pixweld {

/// The warnings for a result in `container`. Parts dropped for the same cause share a sentence.
std::vector<std::string> warnings_of(const Findings& findings, Container container);

/// Throws a FileError that lists the losses, if there are any.
void refuse_losses(const Findings& findings, Container container);

}  // namespace pixweld
