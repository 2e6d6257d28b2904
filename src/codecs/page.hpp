// One image of a file, apart from its pixels.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "pixweld/files.hpp"

namespace pixweld {

/// A piece of metadata, in TIFF's terms, which those of EXIF and GeoTIFF are too.
struct Tag {
    /// What must stay the same for the tag to stay true.
    enum class Describes { nothing_that_changes, color_model, layout, bands, values };

    static constexpr int text = 2;  ///< A `type`.

    std::uint32_t number = 0;
    int type = 0;  ///< TIFF's code.
    std::uint32_t count = 0;
    std::vector<std::byte> data;  ///< In the machine's byte order. Text ends with a zero.
    std::string name;
    Describes describes = Describes::nothing_that_changes;
};

/// How the samples are stored.
struct Storage {
    int codec = 1;                           ///< TIFF's number for the compression that was read.
    std::optional<Compression> compression;  ///< What to write instead, if the user has chosen.
    bool predicted = false;
    bool planar = false;
    std::int64_t tile_width = 0;  ///< 0 for strips.
    std::int64_t tile_height = 0;
};

struct Page {
    std::int64_t width = 0;
    std::int64_t height = 0;
    Format format;
    bool rgb = false;  ///< Starts with red, green and blue, rather than with bands of no stated colour.
    std::optional<std::string> nodata;
    Storage storage;
    std::vector<Tag> tags;

    std::size_t row_size() const { return static_cast<std::size_t>(width) * format.pixel_size(); }
};

}  // namespace pixweld
