// What a page's stored samples mean, and how they become those that the reader gives.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "codecs/findings.hpp"
#include "codecs/page.hpp"
#include "codecs/tiff/ycbcr.hpp"

namespace pixweld::tiff {

/// A code is a stored sample, unpacked into a type that holds it but otherwise as it was.
struct Coding {
    enum class Model { direct, white_is_zero, palette, ycbcr };

    int bits = 8;                      ///< Of a stored sample.
    int channels = 1;                  ///< Of a stored pixel.
    SampleType type = SampleType::u8;  ///< Of a code.
    Model model = Model::direct;
    std::vector<std::uint16_t> palette;  ///< Red, green and blue for each index, in the range of `result`.
    Ycbcr ycbcr;
    std::optional<double> nodata;  ///< A code.
    Format result;

    /// Whether codes are stored as their type has them.
    bool is_whole() const { return static_cast<std::size_t>(bits) == 8 * size_of(type); }

    /// Whether stored samples are already those of `result`.
    bool is_plain() const { return is_whole() && model == Model::direct; }

    /// Whether the result stretches codes over the range of a wider type.
    bool is_scaled() const;

    /// Turns a row of codes into pixels. Except for a palette, `codes` must be `pixels`.
    void resolve(const std::byte* codes, std::byte* pixels, std::int64_t count) const;

    /// Notes the nodata value that `page` has from its tags, and restates it in terms of the result.
    void follow_nodata(Page& page, Findings& findings);
};

}  // namespace pixweld::tiff
