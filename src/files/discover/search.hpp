// Finding the images in a folder and below it.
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
    std::string path;  ///< From the folder that was searched; empty for that folder itself.
    std::optional<platform::FileStatus> status;
    std::string error;  ///< Set if it is a folder that cannot be read.
};

/// Both are resolved. A folder lies within itself.
bool lies_within(const std::filesystem::path& path, const std::filesystem::path& folder);

/// Sorted by name. A descent reads each folder once, under its own name if it has one in the tree, and stays
/// out of `output`, which is resolved or empty. What is passed over is counted, except for the sidecars of
/// the images that are found. `notes` says why a descent left out a folder.
std::vector<FoundFile> search_folder(const std::filesystem::path& folder, bool recursive,
                                     const std::filesystem::path& output, PassedOver& passed_over,
                                     std::set<std::string>& notes);

}  // namespace pixweld
