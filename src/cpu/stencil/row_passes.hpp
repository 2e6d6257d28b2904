// Breaks one stage's stencil into row passes: calls of SIMD routines that each run along a batch of rows.
//
// The last pass writes the result. Each earlier pass writes a batch of intermediate rows for the later ones.
// Tap::row numbers the input's rows first, followed by the rows of each pass in order.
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
    std::size_t margin = 0;  ///< The samples that the pass computes beyond each end of the result.
    std::size_t scratch_size = 0;
};

/// The number of input rows that one batch of result rows reads.
inline int window_rows(const Stencil& stencil) { return 2 * stencil.radius_y + batch_rows; }

/// `spec` must outlive the result.
std::vector<RowPass> row_passes_of(const StencilSpec& spec, int widening, const Routines& routines);

}  // namespace pixweld::cpu
