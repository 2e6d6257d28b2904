// The rule for arrays that do not say which axis is which, which Python's calls and .npy files share.
#pragma once

#include <cstdint>
#include <span>

namespace pixweld {

/// Whether an array of this shape is more likely channels or slices first than rows, columns and channels: it
/// has three axes, the first is shorter than both others, and the last is over 16. Such an array needs its
/// axes to be named.
inline bool has_ambiguous_axes(std::span<const std::int64_t> shape) {
    constexpr std::int64_t most_likely_channels = 16;
    return shape.size() == 3 && shape[0] < shape[1] && shape[0] < shape[2] && shape[2] > most_likely_channels;
}

}  // namespace pixweld
