// How the engines that march down strips deal out their work. None of it changes a result.
#pragma once

#include <algorithm>
#include <cstdint>

#include "pixweld/device/engines/area.hpp"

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

/// Stores whose lanes lie further apart leave each sector of memory half written.
inline constexpr int good_target_run_bytes = 24;

/// Short strips leave no multiprocessor idle at the end, and each row of halo pays for some more.
constexpr int strip_rows_for(std::int64_t halo_rows) {
    return 4 * (1 + static_cast<int>(std::min<std::int64_t>(halo_rows, 4)));
}

/// The rows of a strip. A small image gets fewer than `most`, until each multiprocessor has enough strips or
/// they are mostly halo. `rows` is the sum over all strips.
constexpr int strip_height(std::int64_t rows, int most, int multiprocessors) {
    constexpr int strips_per_multiprocessor = 8;
    constexpr int shortest = 4;
    return static_cast<int>(std::clamp<std::int64_t>(rows / multiprocessors / strips_per_multiprocessor,
                                                     std::min(shortest, most), most));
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
