// A stage's work as calls of routines, each of which sweeps along a batch of rows.
//
// The last sweep makes the result, and each of the others a batch of rows for those after it. A tap numbers
// the rows of the input first, and then those of each sweep in turn.
#pragma once

#include <cstddef>
#include <vector>

#include "cpu/duty.hpp"
#include "cpu/routines.hpp"

namespace pixweld::cpu {

struct Sweep {
    Routines::Filter* routine;
    std::vector<Tap> taps = {};
    std::vector<TapRun> runs = {};
    const float* constants = nullptr;
    std::size_t margin = 0;  ///< The samples that it makes beyond each end of the result.
    std::size_t scratch_size = 0;
};

/// The rows of the input that a batch reads.
inline int window_rows(const Area& area) { return 2 * area.radius_y + batch_rows; }

/// `duty` must outlive the result.
std::vector<Sweep> sweeps_of(const Duty& duty, int widening, const Routines& routines);

}  // namespace pixweld::cpu
