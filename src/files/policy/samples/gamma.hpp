// Detects PNG images whose gAMA chunk says that the samples are far from sRGB, such as linear images.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "codecs/page.hpp"
#include "codecs/photo/bytes.hpp"
#include "codecs/png/metadata.hpp"

namespace pixweld {

inline bool is_chunk(const Tag& chunk, std::string_view type) {
    return chunk.number == png::chunk_number(type);
}

/// The encoding exponent in the gAMA chunk (sample = light ^ gamma). Unset if it is close to 1/2.2, or if an
/// ICC profile, an sRGB chunk or a cICP chunk overrides it.
inline std::optional<double> unusual_gamma(const Page& page) {
    constexpr double usual = 1 / 2.2;
    constexpr double tolerance = 0.02;
    if (std::ranges::count(page.tags, Tag::icc_profile, &Tag::number) > 0) return std::nullopt;
    double gamma = usual;
    for (const Tag& chunk : page.png_chunks) {
        if (is_chunk(chunk, "sRGB") || is_chunk(chunk, "cICP")) return std::nullopt;
        if (is_chunk(chunk, "gAMA") && chunk.data.size() == 4)
            gamma = static_cast<double>(photo::number_at(chunk.string(), 0, 4)) / 100000;
    }
    return gamma > 0 && std::abs(gamma - usual) > tolerance ? std::optional(gamma) : std::nullopt;
}

}  // namespace pixweld
