// Reads and edits the binary part of ImageJ's metadata, in TIFF tags 50838 and 50839: slice labels, display
// ranges, lookup tables, and regions of interest. Damage is reported by return values.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "codecs/tag.hpp"
#include "files/metadata/pixel_transform.hpp"

namespace pixweld::descriptions {

/// All blocks of one kind, such as the labels of all slices.
struct ImagejEntry {
    std::string kind;  ///< Such as "labl", "rang", "luts", "roi " or "over".
    std::vector<std::string> blocks;
};

/// Splits the two tags into entries. They must be little-endian, as the TIFF reader delivers them. Unset if
/// they contradict each other.
std::optional<std::vector<ImagejEntry>> read_imagej_entries(const Tag& sizes, const Tag& metadata);

void write_imagej_entries(const std::vector<ImagejEntry>& entries, Tag& sizes, Tag& metadata);

/// The position of a page in a stack. All numbers count from 1, as in ImageJ.
struct ImagejPosition {
    std::int64_t page = 1;
    std::int64_t channel = 1;
    std::int64_t slice = 1;
    std::int64_t frame = 1;
};

/// Prepares `region`, a selection or overlay element in ImageJ's .roi format, for an output that has only the
/// page at `position`. Returns false if the region belongs to another page, and otherwise clears its stack
/// position.
bool detach_imagej_region(std::string& region, const ImagejPosition& position);

/// Converts the coordinates of `region` to those of the result. Returns false, and leaves `region` unusable,
/// if it is damaged or cannot be converted.
bool move_imagej_region(std::string& region, const PixelTransform& transform);

}  // namespace pixweld::descriptions
