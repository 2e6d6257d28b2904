// The weights of neighbourhood filters, computed on the host, and their layout as the constants of the types
// in filters/. Pipelines and the kernel library both take them from here.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

#include "pixweld/device/integers.hpp"
#include "pixweld/device/lane.hpp"
#include "pixweld/device/values/numbers.hpp"

namespace pixweld::values {

/// The default radius of a Gaussian.
inline int three_sigma(double sigma) { return static_cast<int>(std::ceil(3 * sigma)); }

/// Normalised weights. Negligible ones at both ends are dropped, so there may be fewer than `radius` allows.
inline std::vector<double> gaussian_weights(double sigma, int radius) {
    std::vector<double> weights;
    for (int n = -radius; n <= radius; ++n) {
        // A smaller weight has no visible effect and soon leads to subnormal numbers, which slow a CPU a
        // hundredfold.
        const double weight = std::exp(-0.5 * (n / sigma) * (n / sigma));
        if (weight >= 0x1p-90) weights.push_back(weight);
    }
    const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (double& weight : weights) weight /= sum;
    return weights;
}

/// The weight of each tap of a box filter. A power of two keeps sums of integers exact, and keeps sums of
/// floats from overflowing.
constexpr double box_weight(int size) { return 1.0 / std::bit_ceil(static_cast<unsigned>(size)); }

/// The factor that turns a sum with `box_weight` on both axes into a mean.
constexpr double box_gain(int width, int height) {
    return 1 / (width * box_weight(width) * height * box_weight(height));
}

/// Flattens a correlation kernel row by row, and pads it to odd sides. An even side has its centre just past
/// the middle, so the zero goes at its end.
inline std::vector<float> odd_kernel(const std::vector<std::vector<double>>& rows) {
    const std::size_t width = rows[0].size() | 1;
    std::vector<float> weights(width * (rows.size() | 1));
    for (std::size_t y = 0; y < rows.size(); ++y)
        std::transform(rows[y].begin(), rows[y].end(), &weights[y * width], narrow);
    return weights;
}

/// The constants of a `Line` that has room for `taps` weights.
inline std::vector<float> line_constants(const std::vector<float>& weights, int taps) {
    std::vector<float> constants(2 + device::padded(taps));
    constants[0] = std::bit_cast<float>(static_cast<int>(weights.size() / 2));
    std::copy(weights.begin(), weights.end(), constants.begin() + 2);
    return constants;
}

/// The constants of a `Dense`, from rows of `width` weights.
inline std::vector<float> dense_constants(const std::vector<float>& weights, int width) {
    std::vector<float> constants(2);
    for (auto row = weights.begin(); row != weights.end(); row += width) {
        constants.insert(constants.end(), row, row + width);
        constants.push_back(std::count(row, row + width, 0.0F) > 0 ? 1 : 0);
        constants.resize(constants.size() + device::padded(width) - width - 1);
    }
    return constants;
}

/// The factor by which samples are scaled before a bilateral filter. The filter squares differences, which
/// would underflow or overflow for data in very small or very large units.
constexpr double bilateral_gain(double sigma_color) {
    return sigma_color < 0x1p-40 ? 0x1p60 : sigma_color > 0x1p40 ? 0x1p-60 : 1;
}

/// The constants of a `Bilateral`. `sigma_color` is in the units of the samples that the filter reads.
inline std::vector<float> bilateral_constants(int radius, double sigma_space, double sigma_color) {
    // The exponent of a Gaussian at a squared distance, in the units that `bilateral_weight` takes.
    const auto falloff = [](double square, double deviation) {
        const double halvings = std::numbers::log2e * square / (2 * deviation * deviation);
        return static_cast<float>(
            std::min<double>(halvings / device::bilateral_halvings, std::numeric_limits<float>::max()));
    };
    std::vector<float> constants = {falloff(1, sigma_color)};
    for (int dx = -radius; dx <= radius; ++dx) {
        for (int dy = -radius; dy <= radius; ++dy)
            constants.push_back(falloff(dx * dx + dy * dy, sigma_space));
    }
    return constants;
}

}  // namespace pixweld::values
