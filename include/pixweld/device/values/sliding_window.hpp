// How the engines that march down strips deal out their work. None of it changes a result.
#pragma once

#include <algorithm>
#include <cstdint>

#include "pixweld/device/jobs/stencil_job.hpp"

namespace pixweld::values {

/// Each radius is a kernel of its own here, so wider lines are left to the other engines.
inline constexpr int max_march_radius = 2;
inline constexpr int max_march_registers = 160;

// Of the march engine.
inline constexpr int max_values_per_lane = 16;
inline constexpr int max_source_run_bytes = 32;
inline constexpr int rows_ahead = 4;

// Of the frame engine.
inline constexpr int frame_threads = 128;
inline constexpr int max_frame_run_bytes = 64;
inline constexpr int max_unfiltered_values = 24;
inline constexpr int max_filtered_values = 18;

/// Stores whose lanes lie further apart leave each sector of memory half written: three floats a pixel
/// then took 1.4 times as long.
inline constexpr int good_target_run_bytes = 24;

/// Of a typical strip. Short ones leave no multiprocessor idle at the end, and each row of halo pays for some
/// more.
constexpr int strip_rows_for(std::int64_t halo_rows) {
    return 4 * (1 + static_cast<int>(std::min<std::int64_t>(halo_rows, 4)));
}

/// Memory is fastest where all strips under way lie close together, and arithmetic where little of it is
/// halo.
constexpr int tallest_strip(std::int64_t halo_rows, bool bound_by_memory) {
    const int typical = strip_rows_for(halo_rows);
    if (halo_rows == 0) return typical;
    return bound_by_memory ? typical * 3 / 4 : halo_rows == 1 ? typical + 1 : typical * 5 / 2;
}

/// The rows of a strip, such that all strips make whole waves of the `resident` ones that the GPU holds at
/// once. A few more would take nearly as long as another wave. `rows` is the sum over all strips.
constexpr int strip_height(std::int64_t rows, int tallest, int resident) {
    constexpr int shortest = 4;
    const std::int64_t waves = (rows - 1) / (std::int64_t{tallest} * resident) + 1;
    return std::max(static_cast<int>((rows - 1) / (waves * resident) + 1), std::min(shortest, tallest));
}

/// The columns that a warp stores, when each lane has `pixels` and `halo` are needed on either side.
constexpr int strip_columns(int halo, int pixels) {
    return (device::warp_size - 2 * ((halo + pixels - 1) / pixels)) * pixels;
}

/// The shared memory of the march engine, apart from a table, for pixels of the given bytes.
constexpr int march_words(int pixels, int ahead, int source_size, int target_size) {
    return device::warp_size *
               (ahead * pixels * source_size / 4 + std::max(pixels, pixels * target_size / 4)) +
           1;
}

}  // namespace pixweld::values
