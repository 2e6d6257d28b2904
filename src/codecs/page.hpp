// Page: the description of one image of a file, with everything but its pixels.
//
// A reader fills in a Page for each image. The rules in src/files derive the output's Page from it, and a
// writer takes out of that whatever its format can hold. A reader must set `width`, `height`, `format` and,
// for colour, `rgb`. Every other default means that the file has no such thing.
//
// Metadata that several formats share is kept in TIFF's form, in `tags` and `exif`, which is how it passes
// from one format to another. A new member for metadata also needs a line in `drop_unwritten` (codec.hpp), or
// other writers would lose it silently.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "codecs/frames/tags.hpp"
#include "codecs/tag.hpp"
#include "pixweld/files.hpp"
#include "platform/files.hpp"

namespace pixweld {

namespace text {
struct Annotations;
}

/// The axes that a NumPy array has besides its rows and columns, even where their length is 1.
struct ArrayAxes {
    bool has_pages = false;  ///< The first axis counts the pages.
    bool has_channels = false;
    bool channels_first = false;  ///< Channels come before the rows rather than after the columns.
};

/// How the samples are laid out and compressed in the file. A writer follows the input's storage where it
/// can.
struct Storage {
    static constexpr int jpeg = 7, deflate = 8;  // Values of `codec`.

    int codec = 1;  ///< The input's compression, as a value of TIFF's Compression tag.
    /// The compression to write instead, if the user has chosen one.
    std::optional<Compression> compression;
    bool uses_predictor = false;  ///< The samples have a TIFF Predictor.
    bool planar = false;          ///< Each channel is stored separately.
    std::int64_t tile_width = 0;  ///< 0 for strips.
    std::int64_t tile_height = 0;
    int quality = 95;            ///< The quality of JPEG compression in the output.
    bool progressive = false;    ///< Whether a JPEG file is written as progressive.
    bool white_is_zero = false;  ///< The first channel is TIFF's WhiteIsZero. The reader does not invert it.
    /// Samples take whole bytes rather than being packed, whatever the page's `maximum`.
    bool fills_bytes = false;
    /// A Cloud-Optimised GeoTIFF: the IFDs come first, then the smallest overview.
    bool cloud_optimized = false;
    ArrayAxes axes;  ///< Used only by NumPy files.
};

/// The colour of each index: red, green, blue and straight alpha, from 0 to 65535.
using Palette = std::vector<std::array<std::uint16_t, 4>>;

/// The reduced-resolution copies of a page. Their pixels are never read: the writer rebuilds them from the
/// result.
struct Overviews {
    std::vector<int> factors;  ///< Ascending, at least 2. Each side is divided by the factor and rounded up.
    /// Whether the overviews are stored as SubIFDs, as in OME-TIFF. Otherwise their IFDs follow the page's.
    bool in_sub_directories = false;
    /// Whether the file asks for nearest-neighbour sampling, as class maps need, not averaging.
    bool nearest = false;
};

/// A range of the input's bytes after the end of a JPEG's or a PNG's image, which is copied verbatim.
struct Trailer {
    std::shared_ptr<const platform::File> file;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    std::string name;  ///< The name for Findings::drop.
};

/// An image that follows a JPEG's primary image and is listed in its MPF (Multi-Picture Format) segment, or
/// the bytes between two such images.
struct AppendedImage {
    Trailer bytes;
    std::string entry;      ///< Its 16-byte MP entry, big-endian. Empty for the bytes between images.
    bool overlays = false;  ///< It must stay aligned with the page, as a gain map or a depth map must.
};

/// Readers deliver the file's stored values: palette indices are not expanded, and samples of low or odd
/// depths are not scaled.
struct Page {
    std::int64_t width = 0;  ///< As stored, before the orientation is applied.
    std::int64_t height = 0;
    Format format;     ///< The format of the rows. Readers do not set its `nodata` and `white`.
    bool rgb = false;  ///< The first three channels are red, green and blue, rather than of no stated colour.
    std::optional<std::string> nodata;  ///< The nodata value, as the text that GDAL stores.
    Storage storage;
    int orientation = 1;    ///< 1 to 8, as TIFF and EXIF number them. A writer is always given 1.
    std::vector<Tag> tags;  ///< The metadata of the image's own IFD, without storage tags.
    Exif exif;
    std::vector<Tag> png_chunks;       ///< The PNG chunks that have no equivalent TIFF tag.
    std::vector<Tag> jpeg_segments;    ///< The JPEG marker segments that have no equivalent TIFF tag.
    double pfm_scale = 1;              ///< The scale in a PFM header. The samples are not multiplied by it.
    std::optional<StreamTags> stream;  ///< The tags of the Y4M header, if the page describes video frames.
    /// For video frames written to a TIFF: the most times that the page may be written.
    std::int64_t count = 1;

    /// The largest stored value, which is white, if the samples do not use their type's whole range: 1 for
    /// bilevel, 4095 for 12 bits, or a PNM's maxval. Otherwise 0.
    std::uint32_t maximum = 0;
    std::shared_ptr<const Palette> palette;  ///< If set, the first channel holds indices, and `rgb` is false.
    bool has_mask = false;                   ///< See Reader::read_mask.
    /// GDAL's NODATA_VALUES: a pixel that matches in every channel holds no data.
    std::vector<double> nodata_pixel;
    std::vector<double> color_key;  ///< PNG's transparent colour (tRNS), which GDAL treats as nodata.
    Overviews overviews;
    /// An extra image, such as a slide's label, to which the steps are not applied.
    bool is_attachment = false;
    std::uint32_t subfile_type = 0;  ///< TIFF's NewSubfileType.
    std::optional<Trailer> trailer;
    std::vector<AppendedImage> appended_images;
    std::shared_ptr<const text::Annotations>
        annotations;  ///< The comments, titles and labels of a text matrix.

    Size size() const { return {width, height}; }
    std::size_t row_size() const { return static_cast<std::size_t>(width) * format.pixel_size(); }
};

}  // namespace pixweld
