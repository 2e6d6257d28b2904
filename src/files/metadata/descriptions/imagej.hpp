// The binary parts of ImageJ's metadata, in the tags 50838 and 50839.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "codecs/tag.hpp"
#include "files/metadata/pixel_transform.hpp"

namespace pixweld::descriptions {

/// All pieces of one kind, such as the label of each slice.
struct ImagejEntry {
    std::string kind;  ///< Such as "labl", "rang", "luts", "roi " or "over".
    std::vector<std::string> pieces;
};

/// The tags are little-endian, as TIFF's reader gives them. Unset if they contradict each other.
std::optional<std::vector<ImagejEntry>> read_imagej_entries(const Tag& sizes, const Tag& metadata);

void write_imagej_entries(const std::vector<ImagejEntry>& entries, Tag& sizes, Tag& metadata);

/// The place of a page in a stack. Each number counts from 1, as ImageJ's do.
struct ImagejPosition {
    std::int64_t page = 1;
    std::int64_t channel = 1;
    std::int64_t slice = 1;
    std::int64_t frame = 1;
};

/// `region` is a selection or a part of an overlay, in ImageJ's .roi format. Returns false if it belongs to
/// another page than that at `position`, and otherwise unties it from its place in the stack.
bool detach_imagej_region(std::string& region, const ImagejPosition& position);

/// Returns false, and leaves `region` unusable, if it is damaged or cannot be stated in the result's pixels.
bool move_imagej_region(std::string& region, const PixelTransform& placement);

}  // namespace pixweld::descriptions
