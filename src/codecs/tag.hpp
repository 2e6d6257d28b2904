// Metadata as it travels from one file to another.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace pixweld {

/// A piece of metadata, in TIFF's terms, which those of EXIF and GeoTIFF are too.
struct Tag {
    /// What must stay the same for the tag to stay true.
    enum class Describes { nothing_that_changes, color_model, layout, bands, values };

    // Some values of `type`, and of `number`.
    static constexpr int bytes = 1, text = 2, shorts = 3, rationals = 5, undefined = 7, doubles = 12;
    static constexpr std::uint32_t description = 270, x_resolution = 282, y_resolution = 283,
                                   resolution_unit = 296, xmp = 700, iptc = 33723, photoshop = 34377,
                                   icc_profile = 34675;
    static constexpr std::uint32_t model_pixel_scale = 33550, model_tiepoint = 33922,
                                   model_transformation = 34264, geo_keys = 34735, rpc_coefficients = 50844;

    std::uint32_t number = 0;
    int type = 0;  ///< TIFF's code.
    std::uint32_t count = 0;
    std::vector<std::byte> data;  ///< In the machine's byte order. Text ends with a zero.
    std::string name;
    Describes describes = Describes::nothing_that_changes;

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

    /// Without the zero that ends text.
    std::string_view string() const {
        return {reinterpret_cast<const char*>(data.data()), data.size() - (type == text ? 1 : 0)};
    }

    void set_string(const std::string& value) {
        set_numbers(std::vector(value.c_str(), value.c_str() + value.size() + 1));
    }
};

/// EXIF's own directories. What it shares with TIFF, such as the camera's make, is among a page's tags.
struct Exif {
    std::vector<Tag> camera;
    std::vector<Tag> gps;
    std::vector<Tag> interoperability;

    bool empty() const { return camera.empty() && gps.empty() && interoperability.empty(); }
};

}  // namespace pixweld
