// Tuning of the sliding-window and frame engines, which pipelines and the kernel library share. It decides
// how an image is cut into strips, and never changes a result.
#pragma once

#include <algorithm>
#include <cstdint>

#include "pixweld/device/integers.hpp"

namespace pixweld::values {

/// Each radius needs its own kernel in these engines, so wider filters are left to the other engines.
inline constexpr int max_sliding_window_radius = 2;
inline constexpr int max_sliding_window_registers = 160;

/// The most samples in one lane's run, in the sliding-window engine.
inline constexpr int max_values_per_lane = 16;
/// The most bytes of the source in such a run.
inline constexpr int max_source_run_bytes = 32;
/// How many rows ahead of its use the sliding-window engine requests a row.
inline constexpr int rows_ahead = 4;

/// The block size of the frame and resize engines, where a block has more than one warp.
inline constexpr int frame_threads = 128;
/// The most bytes of one plane in a lane's run, in the frame engine.
inline constexpr int max_frame_run_bytes = 64;
// The most samples in such a run, without and with filters.
inline constexpr int max_unfiltered_values = 24;
inline constexpr int max_filtered_values = 18;

/// The largest run that a thread stores efficiently. When the threads' stores are further apart, each leaves
/// sectors of memory half written: with three floats a pixel that took 1.4 times as long.
inline constexpr int good_target_run_bytes = 24;

/// The height of a typical strip. Short strips leave no multiprocessor idle at the end of a kernel, but each
/// row of halo makes a taller strip worthwhile.
constexpr int strip_rows_for(std::int64_t halo_rows) {
    return 4 * (1 + static_cast<int>(std::min<std::int64_t>(halo_rows, 4)));
}

/// The greatest height of a strip. Memory is fastest when the strips in progress are close together, which
/// favours short ones. Arithmetic is fastest when little of it is spent on the halo, which favours tall ones.
constexpr int tallest_strip(std::int64_t halo_rows, bool bound_by_memory) {
    const int typical = strip_rows_for(halo_rows);
    if (halo_rows == 0) return typical;
    return bound_by_memory ? typical * 3 / 4 : halo_rows == 1 ? typical + 1 : typical * 5 / 2;
}

/// The strip height at which the strips fill whole waves. A wave is the `resident` strips that the GPU runs
/// at once, and a few strips more would take nearly as long as another wave. `rows` is the total over all
/// strips.
constexpr int strip_height(std::int64_t rows, int tallest, int resident) {
    constexpr int shortest = 4;
    const std::int64_t waves = (rows - 1) / (std::int64_t{tallest} * resident) + 1;
    return std::max(static_cast<int>((rows - 1) / (waves * resident) + 1), std::min(shortest, tallest));
}

/// The columns that a warp stores, if each thread holds `pixels` and the filters need `halo` on either side.
constexpr int strip_columns(int halo, int pixels) {
    return (device::warp_size - 2 * ((halo + pixels - 1) / pixels)) * pixels;
}

/// The words of shared memory that the sliding-window engine needs, without any look-up table. The sizes are
/// the bytes of one pixel.
constexpr int sliding_window_shared_words(int pixels, int ahead, int source_size, int target_size) {
    return device::warp_size *
               (ahead * pixels * source_size / 4 + std::max(pixels, pixels * target_size / 4)) +
           1;
}

}  // namespace pixweld::values
