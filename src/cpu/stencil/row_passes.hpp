// A stage's work as calls of routines, each of which sweeps along a batch of rows.
//
// The last sweep makes the result, and each of the others a batch of rows for those after it. A tap numbers
// the rows of the input first, and then those of each sweep in turn.
#pragma once

#include <cstddef>
#include <vector>

#include "cpu/simd/routines.hpp"
#include "cpu/stencil/stencil_spec.hpp"

namespace pixweld::cpu {

struct RowPass {
    Routines::Filter* routine;
    std::vector<Tap> taps = {};
    std::vector<TapRun> runs = {};
    const float* constants = nullptr;
    std::size_t margin = 0;  ///< The samples that it makes beyond each end of the result.
    std::size_t scratch_size = 0;
};

/// The rows of the input that a batch reads.
inline int window_rows(const Stencil& stencil) { return 2 * stencil.radius_y + batch_rows; }

/// `spec` must outlive the result.
std::vector<RowPass> row_passes_of(const StencilSpec& spec, int widening, const Routines& routines);

}  // namespace pixweld::cpu
