// The benchmark's workloads that change a frame's format or size.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "reference.hpp"

namespace bench {

/// The named YUV format with nearest-neighbour chroma, which is how the peers treat chroma.
pixweld::Format with_nearest_chroma(std::string_view name);

/// One workload. Any random bytes are a valid input. YUV formats use nearest-neighbour chroma.
struct Conversion {
    std::string name;
    std::string pipeline;
    pixweld::Format input;
    pixweld::Format output;
    pixweld::Size from;
    pixweld::Size to;
    std::vector<ReferenceStep> steps;  ///< The reference's steps, on RGB. A resize must come first.
    double operations = 0;             ///< Counted as in Filter, but for each output pixel.
    int frames = 1;                    ///< The number of frames in one call.

    /// Throws unless `result` agrees with the reference.
    void check(std::span<const std::uint8_t> source, std::span<const std::uint8_t> result) const;
};

/// The workloads to-yuv, from-yuv, down, up, video and tensor.
const std::vector<Conversion>& conversions();

/// Two outputs of one 4K nv12 frame: the frame brightened, and a small tensor.
std::vector<Conversion> branches();

}  // namespace bench
