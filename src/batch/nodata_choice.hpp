// The nodata value that a page is read with and written with, given its tag and the options.
#pragma once

#include "codecs/codec.hpp"

namespace pixweld {

/// Sets the nodata of both formats, and returns the text that the output declares. Throws a FileError if the
/// tag is no number, or the output cannot hold the value.
std::optional<std::string> choose_nodata(const Page& page, Format& source, Format& target,
                                         const FileOptions& options, Findings& findings);

}  // namespace pixweld
