// Between an image's directory and the metadata of a Page, for TIFF files and EXIF blocks alike.
#pragma once

#include "codecs/exif/directories.hpp"

namespace pixweld::exif {

struct Harvest {
    std::vector<Tag> tags;
    Exif exif;
    std::uint64_t orientation = 0;
};

/// Where a directory is read from.
enum class Origin { tiff_file, exif_block };

/// Collects the tags of an image's directory, and of the EXIF directories that it points to. Reports what is
/// damaged or not safe to copy, except for the private tags that Coverage::drop_pointers must judge.
Harvest harvest(DirectoryReader& reader, const DirectoryReader::Directory& directory, Findings& findings,
                Origin origin = Origin::tiff_file);

bool is_resolution(const Tag& tag);

/// A resolution with equal sides and no unit says nothing, so it may go without a word.
void mark_placeholder_resolution(std::vector<Tag>& tags);

/// The tags of a Page as a directory has them.
std::vector<Tag> stored_tags(std::vector<Tag> tags, const Exif& exif);

/// The simplest fraction that differs from `value` by at most a share `tolerance` of it, or the closest.
std::array<std::uint32_t, 2> fraction_of(double value, double tolerance);

}  // namespace pixweld::exif
