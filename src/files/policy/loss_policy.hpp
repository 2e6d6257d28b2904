// The one policy for what a result lacks.
//
//   Derived data that is dropped                  nothing is said
//   Content that a step or an option takes away   a warning
//   Any other content that is dropped or altered  a warning; in place the file fails, without --allow-loss
#pragma once

#include <string>
#include <vector>

#include "codecs/codec.hpp"

namespace pixweld {

/// The warnings for a result in `container`. Parts that are dropped for one cause share a sentence.
std::vector<std::string> warnings_of(const Findings& findings, Container container);

/// Throws a FileError that states the losses, if there are any.
void refuse_losses(const Findings& findings, Container container);

}  // namespace pixweld
