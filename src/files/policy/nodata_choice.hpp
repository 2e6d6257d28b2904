// The nodata value that a page is read with and written with, given its tag and the options.
#pragma once

#include "codecs/codec.hpp"

namespace pixweld {

/// The text of the tag or of the option, whichever counts.
std::optional<std::string> declared_nodata(const Page& page, const FileOptions& options);

/// Sets the nodata of both formats, and returns the text that the output declares: `declared` times `gain`,
/// unless the options name another value. Throws a FileError if it is no number, or the output cannot hold
/// it.
std::optional<std::string> choose_nodata(const std::optional<std::string>& declared, double gain,
                                         Format& source, Format& target, const FileOptions& options,
                                         Findings& findings);

/// The options of a page whose result has the `type` that the steps ask for, as if it had been named.
FileOptions with_result_type(FileOptions options, SampleType type, const Page& page);

}  // namespace pixweld
