// Which files are no inputs, and under which kind the report counts them.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "pixweld/files.hpp"

namespace pixweld {

/// Whether a file of this name in a folder is an input. An image that cannot be read is one, and fails.
bool is_taken_in_folders(const std::filesystem::path& name);

/// The error of a `file` in a folder that is an image of a format that cannot be read, by its name and by its
/// content. Empty for any other file.
std::string unreadable_format(const std::filesystem::path& file);

/// The `inputs` that a user names, without the sidecars of those among them. A pattern of the shell names
/// these too, and a world file would pass for a text matrix.
std::vector<std::filesystem::path> without_sidecars(std::vector<std::filesystem::path> inputs,
                                                    PassedOver& passed_over);

/// Whether a file of this name is worth asking `SidecarOwners` about.
bool may_have_owner(const std::filesystem::path& path);

/// Tells whether a sidecar belongs to one of some images. Paths are compared as they are spelled.
class SidecarOwners {
public:
    void add_image(const std::string& path);

    /// Whether one of the images takes the file along: by its exact name, or because a companion names it.
    bool own(const std::string& sidecar) const;

    /// Whether the file's name starts with the stem of one of the images, as a.old.tfw does with that of
    /// a.tif.
    bool share_stem_with(const std::string& sidecar) const { return !namesakes_of(sidecar).empty(); }

private:
    std::vector<std::filesystem::path> namesakes_of(const std::string& sidecar) const;

    std::multimap<std::string, std::string, std::less<>>
        images_;  ///< By their paths without extension, in lower case.
};

/// The kind of a file that is passed over, as `PassedOver` names it.
std::string kind_of_file(const std::filesystem::path& name);

/// Such as "3 .txt files, 1 subfolder". The rarest of many kinds are counted together.
std::string describe(const PassedOver& passed_over);

}  // namespace pixweld
