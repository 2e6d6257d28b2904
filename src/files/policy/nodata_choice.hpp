// Chooses the nodata values with which a page is read and written, from its nodata tag and the options.
#pragma once

#include "codecs/codec.hpp"

namespace pixweld {

/// The input's nodata value as text: the option if it is given, and otherwise the page's tag.
std::optional<std::string> declared_nodata(const Page& page, const FileOptions& options);

/// Sets the nodata value of both formats, and returns the text for the output's tag. The output's value is
/// `declared` times `gain`, unless the options name another. Throws a FileError if `declared` is not a
/// number, or if the output cannot hold the value.
std::optional<std::string> choose_nodata(const std::optional<std::string>& declared, double gain,
                                         Format& source, Format& target, const FileOptions& options,
                                         Findings& findings);

/// Returns `options` as if the user had given the result `type` that the steps request.
FileOptions with_result_type(FileOptions options, SampleType type, const Page& page);

}  // namespace pixweld
