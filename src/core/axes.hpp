// Decides when the axes of an array are ambiguous. Python's calls and .npy files share this rule.
#pragma once

#include <cstdint>
#include <span>

namespace pixweld {

/// Whether an array of this shape is more likely (channels, rows, columns) than (rows, columns, channels): it
/// has three axes, the first is the shortest, and the last is longer than 16. The user must then name the
/// axes.
inline bool has_ambiguous_axes(std::span<const std::int64_t> shape) {
    constexpr std::int64_t most_likely_channels = 16;
    return shape.size() == 3 && shape[0] < shape[1] && shape[0] < shape[2] && shape[2] > most_likely_channels;
}

}  // namespace pixweld
