#include "codecs/tiff/writing/cloud_optimized.hpp"

#include <fmt/format.h>

#include <limits>

#include "codecs/exif/ifd.hpp"
#include "codecs/tiff/writing/directory_tags.hpp"
#include "codecs/tiff/writing/storage.hpp"

namespace pixweld::tiff {
namespace {

/// The size of a tile's leader, which holds its byte count, and of its trailer, which repeats its last bytes.
/// GDAL uses them to detect changed tiles.
constexpr std::size_t leader_size = 4;

/// GDAL's structural metadata, which follows the header. The blank leaves room to change NO to YES.
std::string structural_metadata(bool has_mask) {
    const std::string items = fmt::format(
        "LAYOUT=IFDS_BEFORE_DATA\nBLOCK_ORDER=ROW_MAJOR\nBLOCK_LEADER=SIZE_AS_UINT4\n"
        "BLOCK_TRAILER=LAST_4_BYTES_REPEATED\nKNOWN_INCOMPATIBLE_EDITION=NO\n {}",
        has_mask ? "MASK_INTERLEAVED_WITH_IMAGERY=YES\n" : "");
    return fmt::format("GDAL_STRUCTURAL_METADATA_SIZE={:06} bytes\n{}", items.size(), items);
}

/// Calls `use` with the image number and the tile number of each tile, in file order.
template <class Use>
void for_tiles_in_order(const Page& page, const std::vector<BlockLocations>& locations, Use use) {
    const std::size_t levels = page.overviews.factors.size();
    for (std::size_t level = levels + 1; level-- > 0;) {
        // The images are numbered: the page, any mask, the overviews, and then any masks of those.
        const std::size_t image = level > 0 && page.has_mask ? level + 1 : level;
        for (std::size_t tile = 0; tile < locations[image].sizes.size(); ++tile) {
            use(image, tile);
            if (page.has_mask) use(level == 0 ? 1 : image + levels, tile);
        }
    }
}

/// The header and the IFDs. Their size does not depend on the offsets in `locations`.
std::vector<std::byte> head_of(const Page& page, const std::vector<BlockLocations>& locations,
                               exif::TiffVariant variant) {
    const std::vector<Page> auxiliaries = auxiliary_images_of(page);
    std::vector<std::byte> head = variant.header(0);
    std::uint64_t link = head.size() - variant.offset_size();
    for (const char symbol : structural_metadata(page.has_mask))
        head.push_back(static_cast<std::byte>(symbol));
    for (std::size_t n = 0; n < locations.size(); ++n) {
        const Page& image = n == 0 ? page : auxiliaries[n - 1];
        head.resize(round_up(head.size(), 2));
        exif::IfdWriter writer(variant, head.size(), image.exif, /*keeps_note_offset=*/false);
        variant.store(writer.add(directory_tags(image, locations[n], variant.is_bigtiff)),
                      std::span(head).subspan(link, variant.offset_size()));
        link = writer.link();
        head.insert(head.end(), writer.bytes().begin(), writer.bytes().end());
    }
    return head;
}

}  // namespace

void write_cloud_optimized(const Page& page, const std::vector<BlockLocations>& locations,
                           const platform::File& page_blocks, const platform::File* auxiliary_blocks,
                           platform::NewFile& file) {
    std::vector<BlockLocations> final_locations = locations;
    exif::TiffVariant variant;
    const auto lay_out = [&] {
        std::uint64_t end = head_of(page, locations, variant).size();
        for_tiles_in_order(page, locations, [&](std::size_t image, std::size_t tile) {
            final_locations[image].offsets[tile] = end + leader_size;
            end += locations[image].sizes[tile] + 2 * leader_size;
        });
        return end;
    };
    variant.is_bigtiff = lay_out() > std::numeric_limits<std::uint32_t>::max();
    if (variant.is_bigtiff) lay_out();
    file.write(0, head_of(page, final_locations, variant));

    std::vector<std::byte> framed;
    for_tiles_in_order(page, locations, [&](std::size_t image, std::size_t tile) {
        const std::size_t size = locations[image].sizes[tile];
        // The padding at the end of an uncompressed image was never written.
        framed.assign(size + 2 * leader_size, std::byte{0});
        variant.store(size, std::span(framed).first(leader_size));
        (image == 0 ? page_blocks : *auxiliary_blocks)
            .read(locations[image].offsets[tile], std::span(framed).subspan(leader_size, size));
        std::copy_n(&framed[size], leader_size, &framed[size + leader_size]);
        file.write(final_locations[image].offsets[tile] - leader_size, framed);
    });
}

}  // namespace pixweld::tiff
