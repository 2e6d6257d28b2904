// The filter workloads that the benchmark times on every device.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "reference.hpp"

namespace bench {

/// One workload. Input and output have the same size and format, without padding. Samples are u8 or f32.
struct Filter {
    std::string name;
    std::string pipeline;
    pixweld::Format format;
    std::vector<ReferenceStep> steps;
    /// The multiply-adds, or similar operations, that the definition needs for each sample once it is a
    /// float.
    double operations = 0;
    int width = 3840;
    int height = 2160;
    std::vector<float> weights = {};  ///< The weights of a square correlation, row by row, for the peers.

    /// Random samples, which are the same on every call. Floats lie from 0 to 1.
    std::vector<std::uint8_t> make_input() const;

    /// Throws unless `output` has the documented accuracy at the corners, along the edges and in between.
    void check(std::span<const std::uint8_t> input, std::span<const std::uint8_t> output) const;
};

/// The workloads box3, laplacian, sharpen, median3-bgra, median3, median5, gauss5, gauss13, bilateral,
/// conv15, conv63 and photo.
const std::vector<Filter>& filters();

/// A square correlation. Each weight is a random byte plus `least`, scaled so that the weights sum to 1.
Filter random_correlation(int side, int least = 0);

const Filter& filter_named(std::string_view name);

}  // namespace bench
