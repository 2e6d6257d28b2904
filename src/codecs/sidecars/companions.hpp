// OME's companion: a file such as cells.companion.ome, whose XML describes the TIFFs that it names.
#pragma once

#include <filesystem>
#include <set>
#include <string>

namespace pixweld {

/// The text of a companion. Empty if it cannot be read, or is too large.
std::string read_companion(const std::filesystem::path& path);

/// The path from the XML's folder that a FileName means. Old writers gave absolute paths, of which readers
/// take the last part.
std::filesystem::path path_meant_by(const std::string& file_name);

/// The files that hold the planes of a companion, from its folder. Empty if it is damaged.
std::set<std::string> members_of_companion(const std::filesystem::path& path);

}  // namespace pixweld
