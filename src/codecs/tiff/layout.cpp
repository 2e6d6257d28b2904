#include "codecs/tiff/layout.hpp"

#include <fmt/format.h>

#include "pixweld/error.hpp"

namespace pixweld::tiff {
namespace {

/// The largest size of a sparse image that has no blocks at all.
constexpr double max_empty_bytes = 1 << 30;

/// The highest compression ratio of any valid stream of this codec, or 0 if there is no bound.
std::int64_t max_expansion(int codec) {
    switch (codec) {
        case COMPRESSION_NONE: return 1;
        case COMPRESSION_PACKBITS: return 64;
        case COMPRESSION_ADOBE_DEFLATE: return 1032;
        case COMPRESSION_LZW: return 4096;
        case COMPRESSION_LZMA: return 8192;
        case COMPRESSION_ZSTD: return 32768;
        default: return 0;
    }
}

/// libtiff fills lists that are too short with zeros, which would look like blocks that were left out.
bool lists_all_blocks(const Handle& handle, std::size_t blocks) {
    const IfdEntries entries = handle.entries();
    const auto longer = [&](std::uint16_t strips, std::uint16_t tiles) {
        return std::max(entries.count(strips), entries.count(tiles));
    };
    const std::uint64_t sizes = longer(TIFFTAG_STRIPBYTECOUNTS, TIFFTAG_TILEBYTECOUNTS);
    return longer(TIFFTAG_STRIPOFFSETS, TIFFTAG_TILEOFFSETS) >= blocks && (sizes == 0 || sizes >= blocks);
}

/// Throws a FileError if blocks are too large to be decoded.
void check_limits(const Layout& layout) {
    const Grid& grid = layout.grid;
    const double line = static_cast<double>(grid.row_size()) * grid.planes;
    const double block = static_cast<double>(grid.height) * line;
    const double band = static_cast<double>(grid.image_rows(0)) * static_cast<double>(layout.row_size());
    const bool whole = !layout.can_stream() || line > max_block_bytes;
    if (const double bytes = std::max(block, band); whole && bytes > max_block_bytes) {
        throw FileError(fmt::format("a row of its {}s decodes to {:.1f} GiB, and the limit is {} GiB",
                                    layout.block_kind(), bytes / (1 << 30), max_block_bytes >> 30));
    }
    if (block * 8 > 0x1p62) throw FileError("damaged TIFF: its blocks are larger than any file");
}

/// Whether the blocks are contiguous, except for a gap exactly where each absent one would be.
bool has_gaps_for_absent_blocks(const std::vector<Extent>& extents) {
    constexpr std::uint64_t padding = 15;
    const Extent* last = nullptr;
    bool has_gap = false;
    for (const Extent& extent : extents) {
        if (extent.size == 0) continue;
        if (last != nullptr) {
            if (extent.offset < last->offset + last->size) return false;
            const bool apart = extent.offset > last->offset + last->size + padding;
            if (apart != (&extent > last + 1)) return false;
            has_gap = has_gap || apart;
        }
        last = &extent;
    }
    return has_gap;
}

/// A sparse file gives an absent block neither offset nor size. So does a file whose lists were wiped or
/// never filled in, but that one has bytes which no block accounts for.
void check_sparse(const Layout& layout, const std::vector<Extent>& extents, std::uint64_t file_size,
                  bool geographic) {
    const Grid& grid = layout.grid;
    if (layout.largest_block == 0) {
        const bool only_lists = extents.size() > 1 && file_size < 16 * extents.size() + 1024;
        if ((geographic || only_lists) &&
            static_cast<double>(grid.image_height) * static_cast<double>(layout.row_size()) <=
                max_empty_bytes)
            return;
        throw FileError(fmt::format("damaged TIFF: it promises {}x{} pixels, and has no data",
                                    grid.image_width, grid.image_height));
    }
    // A gap between only two blocks proves nothing: a mask or an overview may lie there.
    const auto present = std::ranges::count_if(extents, [](Extent extent) { return extent.size > 0; });
    if (layout.coding.model == Coding::Model::ycbcr ||
        ((present > 2 || !geographic) && has_gaps_for_absent_blocks(extents))) {
        throw FileError(fmt::format("damaged TIFF: some {}s have lost their offsets", layout.block_kind()));
    }
}

/// Each block takes at least a byte, and each 8x8 pixels at least one Huffman code.
void check_old_jpeg(const Grid& grid, std::uint64_t file_size) {
    const double blocks = static_cast<double>(grid.across) * static_cast<double>(grid.down);
    const double pixels = static_cast<double>(grid.image_width) * static_cast<double>(grid.image_height);
    if (std::max(blocks * grid.planes, pixels / 512) > static_cast<double>(file_size))
        throw FileError("truncated or damaged TIFF: it is too short for its JPEG data");
}

}  // namespace

std::int64_t Layout::line_size(int plane) const {
    const Ycbcr& ycbcr = coding.ycbcr;
    std::int64_t samples = grid.width * grid.channels;
    if (ycbcr.is_subsampled() && grid.planes == 1) {
        // Each data unit has its luma samples, and then one Cb and one Cr.
        samples = divide_up(grid.width, ycbcr.across()) * (ycbcr.across() * ycbcr.down() + 2);
    } else if (plane > 0) {
        samples = divide_up(samples, ycbcr.across());
    }
    return divide_up(samples * coding.bits, 8);
}

std::vector<Extent> read_extents(const Handle& handle, const Layout& layout) {
    const Grid& grid = layout.grid;
    const std::uint32_t blocks =
        grid.tiled ? TIFFNumberOfTiles(handle.get()) : TIFFNumberOfStrips(handle.get());
    if (blocks / grid.planes / grid.across != grid.down)
        throw FileError(fmt::format("damaged TIFF: {}s are missing", layout.block_kind()));
    std::vector<Extent> extents(blocks);
    const std::uint64_t file_size = handle.file().size();
    for (std::uint32_t block = 0; block < blocks; ++block) {
        Extent& extent = extents[block];
        extent = {TIFFGetStrileOffset(handle.get(), block), TIFFGetStrileByteCount(handle.get(), block)};
        // Old-style JPEG may leave the lists out or fill them wrongly, and libtiff finds the data itself.
        if (layout.codec == COMPRESSION_OJPEG) extent = {0, file_size};
        // The true size is unknown, but the stream marks its own end. Noise grows under LZW, but never to
        // twice its size.
        if (layout.has_uncompressed_byte_counts && extent.size > 0 && extent.offset < file_size)
            extent.size = std::min(2 * std::min(extent.size, file_size) + 16, file_size - extent.offset);
    }
    return extents;
}

std::uint64_t check_blocks(const Handle& handle, Layout& layout, bool geographic) {
    check_limits(layout);
    const Grid& grid = layout.grid;
    const std::uint64_t file_size = handle.file().size();
    if (layout.codec == COMPRESSION_OJPEG) {
        check_old_jpeg(grid, file_size);
        return file_size;
    }
    const std::string_view kind = layout.block_kind();
    const std::int64_t expansion = max_expansion(layout.codec);
    const std::vector<Extent> extents = read_extents(handle, layout);
    std::uint64_t end = 0;
    for (std::int64_t block = 0; block < std::ssize(extents); ++block) {
        const auto [offset, size] = extents[static_cast<std::size_t>(block)];
        if (offset == 0 && size == 0) {
            layout.sparse = true;
            continue;
        }
        if (offset == 0 || size == 0)
            throw FileError(fmt::format("damaged TIFF: {} {} has no data", kind, block));
        if (offset > file_size || size > file_size - offset) {
            throw FileError(
                fmt::format("truncated TIFF: {} {} reaches past the end of the file", kind, block));
        }
        const std::int64_t needed = layout.size_of_rows(static_cast<int>(block / grid.across / grid.down),
                                                        layout.stored_rows(block / grid.across % grid.down));
        if (expansion > 0 && size < static_cast<std::uint64_t>(needed / expansion)) {
            throw FileError(
                fmt::format("truncated or damaged TIFF: {} {} has {} bytes, too few for {} bytes of samples",
                            kind, block, size, needed));
        }
        layout.largest_block = std::max(layout.largest_block, size);
        end = std::max(end, offset + size);
    }
    if (!layout.sparse) return end;
    if (!lists_all_blocks(handle, extents.size()))
        throw FileError(fmt::format("damaged TIFF: {}s are missing", kind));
    check_sparse(layout, extents, file_size, geographic);
    return end;
}

}  // namespace pixweld::tiff
