// The filters that the benchmark times on every device.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "reference.hpp"

namespace bench {

/// Input and output have the same size and format, without padding. Samples are u8 or f32.
struct Filter {
    std::string name;
    std::string pipeline;
    pixweld::Format format;
    std::vector<Definition> steps;
    /// For each sample: the multiply-adds, or their like, that the definition takes once it is a float.
    double operations = 0;
    int width = 3840;
    int height = 2160;
    std::vector<float> weights = {};  ///< Of a square correlation, row by row, for the peers.

    /// Random samples, the same every time. Floats lie from 0 to 1.
    std::vector<std::uint8_t> make_input() const;

    /// Throws unless `output` has the stated accuracy at the corners, along the edges and in between.
    void check(std::span<const std::uint8_t> input, std::span<const std::uint8_t> output) const;
};

/// box3, laplacian, sharpen, median3-bgra, median3, median5, gauss5, gauss13, bilateral, conv15, conv63,
/// photo.
const std::vector<Filter>& filters();

/// The weights are in the proportion of random bytes, each with `least` added.
Filter random_correlation(int side, int least = 0);

const Filter& filter_named(std::string_view name);

}  // namespace bench
