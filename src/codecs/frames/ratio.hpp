// The ratios in Y4M's tags (the frame rate and the pixel aspect ratio), and rational approximations for them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace pixweld::y4m {

struct Ratio {
    std::int64_t numerator = 0;
    std::int64_t denominator = 0;

    /// Y4M writes 0:0 for a ratio that is not known.
    bool is_known() const { return numerator != 0 && denominator != 0; }
    double value() const { return static_cast<double>(numerator) / static_cast<double>(denominator); }
    std::string text() const { return std::to_string(numerator) + ":" + std::to_string(denominator); }
};

/// The convergents of a positive `value`'s continued fraction that fit in 31 bits, each closer than the one
/// before. The last is the simplest that equals it up to rounding, if there is one.
std::vector<Ratio> approximations_of(double value);

}  // namespace pixweld::y4m
