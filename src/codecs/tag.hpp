// Tag and Exif: metadata in the format-independent form in which it passes from a reader to a writer. Each
// tag says what it depends on, so that the rules in src/files/metadata can tell whether it is still true
// after the steps.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "codecs/findings.hpp"

namespace pixweld {

/// One item of metadata, modelled on a TIFF field, as those of EXIF and GeoTIFF are too. For a PNG chunk or a
/// JPEG segment, `number` is the chunk type or the marker.
struct Tag {
    /// The property of the image that the tag describes, and which must stay the same for the tag to stay
    /// true.
    enum class Describes {
        nothing_that_changes,
        color_model,
        colorimetry,      ///< The colour model and the transfer curve, as for an ICC profile.
        levels,           ///< The meaning of each sample value, as for a black level.
        units,            ///< The meaning of a difference between values, as for a scale.
        field_of_view,    ///< The image may be scaled, but not cropped, flipped or rotated.
        layout,           ///< The size, the type, the number of channels and the pages.
        channel_layout,   ///< The sample type, and the order of the channels.
        sample_values,    ///< Every sample.
        pixel_positions,  ///< The positions of the pixels.
        /// The samples as the file encodes them. These never survive, so neither does the tag.
        stored_samples
    };

    // TIFF's field types, which are values of `type`, and then well-known values of `number`.
    static constexpr int bytes = 1, text = 2, shorts = 3, longs = 4, rationals = 5, undefined = 7,
                         signed_rationals = 10, floats = 11, doubles = 12;
    static constexpr std::uint32_t description = 270, x_resolution = 282, y_resolution = 283,
                                   x_position = 286, y_position = 287, resolution_unit = 296,
                                   page_number = 297, xmp = 700, iptc = 33723, photoshop = 34377,
                                   icc_profile = 34675;
    static constexpr std::uint32_t model_pixel_scale = 33550, model_tiepoint = 33922,
                                   model_transformation = 34264, geo_keys = 34735, rpc_coefficients = 50844;
    static constexpr std::uint32_t gdal_metadata = 42112, gdal_nodata = 42113, imagej_sizes = 50838,
                                   imagej_metadata = 50839;

    std::uint32_t number = 0;
    int type = 0;  ///< TIFF's field type.
    std::uint32_t count = 0;
    std::vector<std::byte> data;  ///< In the machine's byte order. Text ends with a zero byte.
    std::string name;             ///< The name for Findings::drop, in the user's terms.
    Describes describes = Describes::nothing_that_changes;
    Role role = Role::content;

    /// A page's resolution and position tags each hold one float in `data`. This is the rational that the
    /// file had, which is written again as long as it rounds to that float. All other rationals are pairs of
    /// integers in `data`.
    std::array<std::uint32_t, 2> fraction = {};

    template <class Number>
    std::vector<Number> numbers() const {
        std::vector<Number> values(data.size() / sizeof(Number));
        std::copy_n(data.data(), values.size() * sizeof(Number), reinterpret_cast<std::byte*>(values.data()));
        return values;
    }

    template <class Number>
    void set_numbers(const std::vector<Number>& values) {
        const std::span stored = std::as_bytes(std::span(values));
        data.assign(stored.begin(), stored.end());
        count = static_cast<std::uint32_t>(values.size());
    }

    /// The data as bytes. For text, the final zero is left out.
    std::string_view string() const {
        return {reinterpret_cast<const char*>(data.data()), data.size() - (type == text ? 1 : 0)};
    }

    void set_string(const std::string& value) {
        set_numbers(std::vector(value.c_str(), value.c_str() + value.size() + 1));
    }
};

namespace exif {
struct MakerNoteLayout;
}

/// The Exif, GPS and Interoperability IFDs. The tags that EXIF shares with TIFF, such as the camera's make,
/// are in Page::tags.
struct Exif {
    std::vector<Tag> camera;
    std::vector<Tag> gps;
    std::vector<Tag> interoperability;

    // The offset of the maker note's data in the input, and the input's byte order. Some maker notes are
    // unreadable if either changes. The data includes any values outside the note's stated length: see
    // exif/maker_note.hpp.
    std::uint64_t maker_note_offset = 0;
    bool big_endian = false;
    std::shared_ptr<const exif::MakerNoteLayout> maker_note_layout;

    // Whether the file had the tags Orientation and YCbCrPositioning. The output then has them too, with the
    // value 1.
    bool states_orientation = false;
    bool has_ycbcr_positioning = false;

    bool empty() const { return camera.empty() && gps.empty() && interoperability.empty(); }
};

}  // namespace pixweld
