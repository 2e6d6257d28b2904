// The benchmark's work that changes a frame's format or size.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "reference.hpp"

namespace bench {

/// The YUV format of that name, with chroma as the peers take it.
pixweld::Format with_nearest_chroma(std::string_view name);

/// Any bytes will do for its input. Chroma is the nearest.
struct Conversion {
    std::string name;
    std::string pipeline;
    pixweld::Format input;
    pixweld::Format output;
    pixweld::Size from;
    pixweld::Size to;
    std::vector<Definition> steps;  ///< On RGB. A resize is the first.
    double operations = 0;          ///< As in Filter, for each pixel of the output.
    int frames = 1;                 ///< In one call.

    /// As Filter::check.
    void check(std::span<const std::uint8_t> source, std::span<const std::uint8_t> result) const;
};

/// to-yuv, from-yuv, down, up, video, tensor.
const std::vector<Conversion>& conversions();

/// Two outputs of one 4K nv12 frame: the frame brightened, and a small tensor.
std::vector<Conversion> branches();

}  // namespace bench
