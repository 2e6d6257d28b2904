// What a front end needs to report on a batch: a safe place for an HTML report, the writing of it, and the
// wording for files that were not inputs. Errors give only the cause; the caller adds the option's name.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "files/discover/listing.hpp"

namespace pixweld {

/// Returns `path` with its links resolved. Throws an Error if it cannot be written, or if the report would
/// replace an input, an output, a kernel file or any other file that is not HTML. Call it before the batch
/// runs. `inputs` are the paths that the user named.
std::filesystem::path checked_report_path(const std::filesystem::path& path, const Pipeline& pipeline,
                                          const std::vector<std::string>& inputs, const Listing& listing);

/// Creates any missing folders, and writes the file atomically. Throws a FileError.
void write_report_file(const std::filesystem::path& path, std::string_view html);

/// A phrase such as "3 .txt files, 1 subfolder".
std::string describe_files_passed_over(const Report& report);

}  // namespace pixweld
