// Layout: how a page's samples are arranged and compressed in a TIFF that is being read. Also locates the
// page's blocks (strips or tiles), and checks them against the file.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "codecs/tiff/blocks.hpp"
#include "codecs/tiff/coding.hpp"
#include "codecs/tiff/handle.hpp"

namespace pixweld::tiff {

/// Whether libtiff decompresses this codec. It holds all of a block's compressed bytes and stops before any
/// checksum, so the common codecs have their own decompressors.
inline bool is_left_to_libtiff(int codec) {
    return codec != COMPRESSION_NONE && codec != COMPRESSION_JPEG && codec != COMPRESSION_THUNDERSCAN &&
           codec != COMPRESSION_PACKBITS && !has_predictor(codec);
}

inline bool is_fax(int codec) {
    return codec == COMPRESSION_CCITTRLE || codec == COMPRESSION_CCITTRLEW ||
           codec == COMPRESSION_CCITTFAX3 || codec == COMPRESSION_CCITTFAX4;
}

/// Pages that are stored alike share one Layout. A decompressed block consists of lines. A line is one row
/// or, in subsampled YCbCr, all the rows that share their chroma.
struct Layout {
    Grid grid;  ///< Its sample size is that of unpacked samples.
    Coding coding;
    int codec = COMPRESSION_NONE;
    int predictor = PREDICTOR_NONE;
    bool swapped = false;            ///< The bytes of a sample are not in the machine's order.
    bool reversed = false;           ///< FillOrder 2: the lowest bit of each byte comes first.
    std::int64_t declared_rows = 0;  ///< RowsPerStrip or TileLength, which may exceed the image's height.
    int photometric = PHOTOMETRIC_MINISBLACK;
    std::vector<std::byte> jpeg_tables;  ///< JPEGTables, which all blocks share.
    bool has_uncompressed_byte_counts =
        false;  ///< The byte counts are from before compression, as in Zeiss LSM.

    // These are set by `check_blocks`.
    std::uint64_t largest_block = 0;  ///< The largest stored size of a block.
    bool sparse = false;              ///< The file leaves out some blocks.

    bool operator==(const Layout&) const = default;

    std::string_view block_kind() const { return grid.tiled ? "tile" : "strip"; }

    /// The image rows that one line of `plane` covers.
    int rows_in_line(int plane) const { return grid.planes > 1 && plane == 0 ? 1 : coding.ycbcr.down(); }
    std::int64_t line_size(int plane) const;

    /// The decompressed bytes of a block's first `rows` rows.
    std::int64_t size_of_rows(int plane, std::int64_t rows) const {
        return divide_up(rows, rows_in_line(plane)) * line_size(plane);
    }

    /// The rows stored in each block of grid row `row`. Tiles are padded at the bottom, and strips are not.
    std::int64_t stored_rows(std::int64_t row) const {
        return grid.tiled ? grid.height : grid.image_rows(row);
    }

    /// The bytes in a pixel that the reader delivers.
    std::int64_t pixel_size() const { return coding.channels * grid.sample_size; }
    std::int64_t row_size() const { return grid.image_width * pixel_size(); }

    /// Whether decompressed blocks are already rows of the pixels that the reader delivers.
    bool holds_rows() const { return grid.holds_rows() && coding.is_plain(); }

    /// Whether any row can be found in the file without touching those before it.
    bool has_plain_strips() const {
        return codec == COMPRESSION_NONE && !grid.tiled && !sparse && !coding.ycbcr.is_subsampled();
    }

    /// Whether a block can be decompressed a few lines at a time.
    bool can_stream() const { return !is_left_to_libtiff(codec) || (is_fax(codec) && !grid.tiled); }
};

/// The byte range of a block in the file. A block that a sparse file leaves out has the size 0.
struct Extent {
    std::uint64_t offset;
    std::uint64_t size;
};

/// The extents of all blocks of the handle's current IFD.
std::vector<Extent> read_extents(const Handle& handle, const Layout& layout);

/// Throws a FileError unless every block lies in the file and is large enough for its pixels, or was left out
/// on purpose. This runs before any allocation, so a header cannot make the reader reserve memory for data
/// that the file lacks. `geographic` says that the page has the tags of a GIS program, which may write sparse
/// files. Returns the offset just past the last block in the file.
std::uint64_t check_blocks(const Handle& handle, Layout& layout, bool geographic);

}  // namespace pixweld::tiff
