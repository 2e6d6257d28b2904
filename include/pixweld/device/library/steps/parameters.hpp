// The types of the steps' run-time parameters, for the host only. Their checks throw UsageError.
#pragma once

#include <cmath>
#include <initializer_list>
#include <limits>
#include <vector>

#include "pixweld/device/library/recipe.hpp"

namespace pixweld::kernels {

/// One number for all channels, or a list with one for each.
struct PerChannel {
    PerChannel(double all) : numbers{all} {}  // NOLINT(google-explicit-constructor)
    PerChannel(std::initializer_list<double> each) : numbers(each) {}

    double at(int channel, int channels) const {
        if (numbers.size() == 1) return numbers[0];
        if (numbers.size() == std::size_t(channels)) return numbers[channel];
        throw UsageError("a list has " + std::to_string(numbers.size()) + " values for " +
                         std::to_string(channels) + " colour channels");
    }

    bool is_finite() const {
        return std::all_of(numbers.begin(), numbers.end(),
                           [](double number) { return std::isfinite(number); });
    }
    bool is_all(double value) const {
        return std::all_of(numbers.begin(), numbers.end(),
                           [value](double number) { return number == value; });
    }

    std::vector<double> numbers;
};

/// A matrix or a filter's kernel, row by row.
using Rows = std::vector<std::vector<double>>;

namespace detail {

/// The default of a parameter that must be given. It is NaN, which every step refuses.
inline constexpr double required = std::numeric_limits<double>::quiet_NaN();

inline void check_rows(const Rows& rows, int width, int height, const char* step) {
    bool right = rows.size() == std::size_t(height);
    for (const std::vector<double>& row : rows) {
        right &= row.size() == std::size_t(width);
        for (const double number : row) right &= std::isfinite(number);
    }
    if (right) return;
    throw UsageError(std::string(step) + " needs " + std::to_string(height) + " rows of " +
                     std::to_string(width) + " finite numbers");
}

}  // namespace detail
}  // namespace pixweld::kernels
