// The shared memory of the separable engine, in floats. Shared with the host.
#pragma once

#include "pixweld/device/jobs/stencil_job.hpp"

namespace pixweld::device {

/// So that a thread that walks down has three or four samples of each row.
PIXWELD_CONSTEXPR int columns_per_thread(int filtered) { return larger(4 / filtered, 1); }

/// First come the offsets of the source's rows, then the filtered channels between the two filters, those
/// that are only carried along, and the results as they are stored.
struct SeparableTile {
    int width;
    int radius_x;  ///< The most.
    int radius_y;
    int widening;
    int filtered;  ///< Channels.
    int carried;
    int target_size;  ///< Bytes of a column.

    PIXWELD_CONSTEXPR int columns() const { return (width + 2 * padded(radius_x)) * widening; }
    PIXWELD_CONSTEXPR int stride(int channels) const { return tile_row_floats(1, columns() * channels); }
    PIXWELD_CONSTEXPR int result_stride() const { return tile_row_floats(1, result_words()); }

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
