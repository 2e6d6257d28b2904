// Finds the images in a folder, and optionally in its subfolders. A folder that cannot be read gives an entry
// with an error, not an exception.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "pixweld/files.hpp"
#include "platform/files.hpp"

namespace pixweld {

struct FoundFile {
    std::string path;  ///< Relative to the searched folder. Empty for that folder itself.
    std::optional<platform::FileStatus> status;
    std::string error;  ///< Set if this is a folder that cannot be read.
};

/// Whether `path` is `folder` or lies below it. Both paths must be resolved.
bool lies_within(const std::filesystem::path& path, const std::filesystem::path& folder);

/// Returns the images sorted by name. A recursive search reads each folder once, by its real name rather than
/// through a link where possible, and stays out of `output`, which must be resolved or empty. Skipped entries
/// are counted in `passed_over`, except for the sidecars of images that were found. `notes` receives the
/// reasons why folders were left out.
std::vector<FoundFile> search_folder(const std::filesystem::path& folder, bool recursive,
                                     const std::filesystem::path& output, PassedOver& passed_over,
                                     std::set<std::string>& notes);

}  // namespace pixweld
