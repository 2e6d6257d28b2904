// One image of a file, apart from its pixels.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "codecs/frames/tags.hpp"
#include "codecs/tag.hpp"
#include "pixweld/files.hpp"

namespace pixweld {

/// How the samples are stored.
struct Storage {
    static constexpr int jpeg = 7, deflate = 8;  // Some values of `codec`.

    int codec = 1;                           ///< TIFF's number for the compression that was read.
    std::optional<Compression> compression;  ///< What to write instead, if the user has chosen.
    bool predicted = false;
    bool planar = false;
    std::int64_t tile_width = 0;  ///< 0 for strips.
    std::int64_t tile_height = 0;
    int quality = 95;  ///< For a JPEG file that is written.
};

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

    Size size() const { return {width, height}; }
    std::size_t row_size() const { return static_cast<std::size_t>(width) * format.pixel_size(); }
};

}  // namespace pixweld
