// One image of a file, apart from its pixels.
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
struct Notes;
}

/// The axes that a NumPy array has besides those of its rows and columns, even where their length is 1.
struct ArrayAxes {
    bool has_pages = false;  ///< The axis of the pages comes first.
    bool has_channels = false;
    bool channels_first = false;  ///< Channels come before the rows, and not after the columns.
};

/// How the samples are stored.
struct Storage {
    static constexpr int jpeg = 7, deflate = 8;  // Some values of `codec`.

    int codec = 1;                           ///< TIFF's number for the compression that was read.
    std::optional<Compression> compression;  ///< What to write instead, if the user has chosen.
    bool predicted = false;
    bool planar = false;
    std::int64_t tile_width = 0;  ///< 0 for strips.
    std::int64_t tile_height = 0;
    int quality = 95;              ///< For JPEG that is written.
    bool progressive = false;      ///< For a JPEG file that is written.
    bool white_is_zero = false;    ///< In the first channel, whose samples are as the file has them.
    bool fills_bytes = false;      ///< Samples take whole bytes, whatever the page's maximum.
    bool cloud_optimized = false;  ///< A TIFF whose directories come first, and then its smallest overview.
    ArrayAxes axes;
};

/// The colour of each index: red, green, blue and straight alpha, from 0 to 65535.
using Palette = std::vector<std::array<std::uint16_t, 4>>;

/// The reduced copies of a page, which are made anew from its result.
struct Overviews {
    std::vector<int> factors;         ///< Rising, from 2 on. Each side is divided by one, and rounded up.
    bool in_sub_directories = false;  ///< As in OME-TIFF. Otherwise their directories follow the page's.
    bool nearest = false;  ///< The file says that they pick samples, as classes need, and do not average.
};

/// Bytes that follow the end of a JPEG's or a PNG's image, and are copied as they are.
struct Trailer {
    std::shared_ptr<const platform::File> file;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    std::string name;  ///< As Findings::drop takes it.
};

/// A picture that follows a JPEG's own and is listed in its MPF segment, or the bytes between two pictures.
struct FurtherPicture {
    Trailer bytes;
    std::string entry;      ///< Its 16 bytes of the MPF index, big-endian. Empty for bytes between pictures.
    bool overlays = false;  ///< It must line up with the page, as a gain map or a depth map does.
};

/// Samples are the file's own numbers: a palette's indices, and low or odd depths unscaled.
struct Page {
    std::int64_t width = 0;  ///< As stored, whatever the orientation.
    std::int64_t height = 0;
    Format format;     ///< Codecs leave its `nodata` and `white` alone.
    bool rgb = false;  ///< Starts with red, green and blue, rather than with bands of no stated colour.
    std::optional<std::string> nodata;
    Storage storage;
    int orientation = 1;  ///< As TIFF and EXIF number them. A writer is always given 1.
    std::vector<Tag> tags;
    Exif exif;
    std::vector<Tag> png_chunks;       ///< Those that TIFF has no tag for.
    std::vector<Tag> jpeg_segments;    ///< The same for JPEG.
    double pfm_scale = 1;              ///< The unit of a PFM's samples, which are not multiplied by it.
    std::optional<StreamTags> stream;  ///< Of a frame of Y4M.
    std::int64_t count = 1;            ///< How often a TIFF's writer may be given this page, at most.

    /// The largest code, which is white, where the samples do not fill their type: 1 for bilevel, 4095 for 12
    /// bits, or a PNM's maximum. Otherwise 0.
    std::uint32_t maximum = 0;
    std::shared_ptr<const Palette> palette;  ///< If set, the first channel has indices, and `rgb` is false.
    bool has_mask = false;                   ///< See Reader::read_mask.
    std::vector<double> nodata_pixel;  ///< GDAL's NODATA_VALUES: a pixel whose bands all match holds no data.
    std::vector<double> color_key;     ///< PNG's transparent colour, which GDAL takes for nodata.
    Overviews overviews;
    bool is_attachment = false;  ///< A further picture, such as a slide's label, which the steps leave alone.
    std::uint32_t subfile_type = 0;  ///< TIFF's NewSubfileType.
    std::optional<Trailer> trailer;
    std::vector<FurtherPicture> further_pictures;
    std::shared_ptr<const text::Notes> notes;  ///< The comments, titles and labels of a text matrix.

    Size size() const { return {width, height}; }
    std::size_t row_size() const { return static_cast<std::size_t>(width) * format.pixel_size(); }
};

}  // namespace pixweld
