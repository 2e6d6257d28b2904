// Decides which files are skipped instead of being treated as inputs, and under which kind the report counts
// them (its `passed_over` field).
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "pixweld/files.hpp"

namespace pixweld {

/// Whether a file with this name counts as an input when it is found in a folder. An image in an unsupported
/// format counts, and then fails.
bool is_input_name(const std::filesystem::path& name);

/// The error message for a `file` found in a folder, if both its name and its content show an unsupported
/// image format. Empty for any other file.
std::string unreadable_format(const std::filesystem::path& file);

/// Removes from the user's `inputs` the sidecars of images among them. A shell wildcard matches sidecars too,
/// and a world file would be mistaken for a text matrix.
std::vector<std::filesystem::path> without_sidecars(std::vector<std::filesystem::path> inputs,
                                                    PassedOver& passed_over);

/// Whether the name could be that of a sidecar. This is a cheap test to make before using SidecarOwners.
bool may_have_owner(const std::filesystem::path& path);

/// A set of images, for finding out whether a sidecar belongs to any of them. Paths are compared as text,
/// without being resolved.
class SidecarOwners {
public:
    void add_image(const std::string& path);

    /// Whether the file belongs to one of the images: it has one of that image's sidecar names, or it is an
    /// OME companion file that lists the image.
    bool own(const std::string& sidecar) const;

    /// Whether the file's name starts with the stem of one of the images, as a.old.tfw does with that of
    /// a.tif.
    bool share_stem_with(const std::string& sidecar) const { return !images_with_stem_of(sidecar).empty(); }

private:
    std::vector<std::filesystem::path> images_with_stem_of(const std::string& sidecar) const;

    /// Keyed by the lower-case path without its extension.
    std::multimap<std::string, std::string, std::less<>> images_;
};

/// The key under which a skipped file is counted in `PassedOver`.
std::string kind_of_file(const std::filesystem::path& name);

/// A summary such as "3 .txt files, 1 subfolder". If there are many extensions, the rarest are counted
/// together.
std::string describe(const PassedOver& passed_over);

}  // namespace pixweld
