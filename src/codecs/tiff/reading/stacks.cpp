#include "codecs/tiff/reading/stacks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "codecs/tiff/reading/microscopes.hpp"
#include "codecs/tiff/reading/tags.hpp"
#include "core/text.hpp"
#include "pixweld/error.hpp"

namespace pixweld::tiff {
namespace {

constexpr double max_stacked_images = 1 << 20;

/// The product of the numbers that follow `key`, with commas between them. 0 if there is no such key.
double product_after(std::string_view text, std::string_view key) {
    const std::size_t at = text.find(key);
    if (at == std::string_view::npos) return 0;
    const char* const end = text.data() + text.size();
    double product = 1;
    for (const char* next = text.data() + at + key.size();; next += 2) {
        std::uint64_t number = 0;
        next = std::from_chars(next, end, number).ptr;
        product *= static_cast<double>(number);
        if (!std::string_view(next, end).starts_with(", ")) return product;
    }
}

/// How many images ImageJ's or tifffile's description says share the IFD. Below 2 if it is not such a stack.
double described_images(std::string_view description, const Layout& layout, bool is_only_ifd) {
    if (description.starts_with("ImageJ=")) return is_only_ifd ? product_after(description, "\nimages=") : 1;
    if (!description.starts_with('{') || !has_substring(description, "\"truncated\": true")) return 1;
    return product_after(description, "\"shape\": [") / static_cast<double>(layout.grid.image_width) /
           static_cast<double>(layout.grid.image_height) / layout.coding.channels;
}

/// Unset unless the blocks are uncompressed, and back to back.
std::optional<Extent> extent_of_image(const Handle& handle, const Layout& layout) {
    if (layout.codec != COMPRESSION_NONE || layout.sparse) return std::nullopt;
    const std::vector<Extent> blocks = read_extents(handle, layout);
    Extent image{blocks.front().offset, 0};
    for (const Extent& block : blocks) {
        if (block.offset != image.offset + image.size) return std::nullopt;
        image.size += block.size;
    }
    return image;
}

}  // namespace

ImageStack read_stack(const Handle& handle, const IfdEntries& entries, const Layout& layout, bool is_only_ifd,
                      const Page& page) {
    const bool is_metamorph = is_only_ifd && entries.has(metamorph_planes_tag);
    const double images = is_metamorph ? static_cast<double>(entries.count(metamorph_planes_tag))
                                       : described_images(description_of(page), layout, is_only_ifd);
    if (!(images >= 2)) return {};
    const std::optional<Extent> image = extent_of_image(handle, layout);
    if (!image && is_metamorph)
        throw FileError(
            "MetaMorph stacks are supported only where their planes are uncompressed and in one piece");
    if (!image) return {};

    const bool directory_follows = handle.offset() > image->offset;
    const std::uint64_t available =
        (directory_follows ? handle.offset() : handle.file().size()) - image->offset;
    const bool fits = images * static_cast<double>(image->size) <= static_cast<double>(available);
    // Other programs save a single image of a stack with the tags of the whole stack.
    const bool is_alone =
        directory_follows ? !is_metamorph || available < 2 * image->size : available <= image->size + 1;
    if (!fits && is_alone) return {};
    if (!fits) {
        throw FileError(fmt::format("truncated TIFF: it holds {} of the {} images of its stack",
                                    available / image->size, images));
    }
    if (images > max_stacked_images) {
        throw FileError(
            fmt::format("its stack has {} images, and the limit is {}", images, max_stacked_images));
    }
    return {static_cast<std::uint64_t>(images), image->size};
}

}  // namespace pixweld::tiff
