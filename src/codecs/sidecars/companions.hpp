// Reads OME companion files, such as cells.companion.ome, whose XML describes the TIFFs that it names. An
// unreadable companion gives empty results rather than an error.
#pragma once

#include <filesystem>
#include <set>
#include <string>

namespace pixweld {

/// The text of a companion. Empty if it cannot be read, or is too large.
std::string read_companion(const std::filesystem::path& path);

/// The path, relative to the XML's folder, that a FileName attribute refers to. Old writers gave absolute
/// paths, of which readers take the last component.
std::filesystem::path resolve_ome_file_name(const std::string& file_name);

/// The files that hold a companion's planes, relative to its folder. Empty if it is damaged.
std::set<std::string> members_of_companion(const std::filesystem::path& path);

}  // namespace pixweld
