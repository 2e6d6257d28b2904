// The layout of the separable engine's shared memory, counted in floats. The kernel and the host both use it,
// so the launch's size always matches the kernel.
#pragma once

#include "pixweld/device/jobs/stencil_job.hpp"

namespace pixweld::device {

/// The columns that a thread filters vertically, chosen so that it has three or four samples of each row.
PIXWELD_CONSTEXPR int columns_per_thread(int filtered) { return larger(4 / filtered, 1); }

/// Shared memory holds, in this order: the byte offsets of the source's rows, the filtered channels after the
/// vertical filter, the channels that pass through unfiltered, and the results in the target's format.
struct SeparableTile {
    int width;
    int radius_x;  ///< The largest radii that the kernel is compiled for.
    int radius_y;
    int widening;
    int filtered;  ///< The numbers of channels that are filtered, and that pass through unchanged.
    int carried;
    int target_size;  ///< The bytes of one column of the target.

    /// The columns of the intermediate image, including its halo.
    PIXWELD_CONSTEXPR int columns() const { return (width + 2 * padded(radius_x)) * widening; }
    PIXWELD_CONSTEXPR int stride(int channels) const { return tile_row_floats(1, columns() * channels); }
    PIXWELD_CONSTEXPR int result_stride() const { return tile_row_floats(1, result_words()); }

    /// Where the intermediate image between the two filters starts. Each row offset before it takes two
    /// floats, and there is room for one more group of rows, for the loads that run ahead.
    PIXWELD_CONSTEXPR int between_start() const { return 4 * (row_group + radius_y); }
    PIXWELD_CONSTEXPR int carried_start() const {
        return between_start() + tile_floats(1, columns() * filtered, row_group);
    }
    PIXWELD_CONSTEXPR int results_start() const {
        return carried_start() + (carried > 0 ? row_group * stride(carried) : 0);
    }
    PIXWELD_CONSTEXPR int size() const { return results_start() + tile_floats(1, result_words(), row_group); }

private:
    PIXWELD_CONSTEXPR int result_words() const { return width * widening * target_size / 4; }
};

}  // namespace pixweld::device
