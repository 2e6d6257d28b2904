// How work is cut on its way over the link. The figures are for an H100 on PCIe 5, and change no result.
#pragma once

#include <cstddef>

namespace pixweld::cuda {

/// In bytes, both directions together, unless a member says otherwise.
struct TransferTuning {
    // The most that a call holds at once, so that an image's size does not decide whether it can run.
    double transit_limit = 128 << 20;  ///< Copies of host images on the GPU.
    double buffer_limit = 512 << 20;   ///< Between kernels.
    double staging_limit = 96 << 20;   ///< Pinned copies of pageable images.

    /// What the link could have carried in the pause between two waves. The first upload and the last
    /// download overlap nothing, so the best size for a wave is the geometric mean of this and the whole.
    double wave_overhead = 200 << 10;
    /// The link would carry a smaller one faster than the host can queue it.
    double smallest_wave = 2 << 20;

    /// A thread copies this much to or from pinned memory at a time, and is woken for two such pieces.
    double staging_piece = 256 << 10;
    int most_staging_threads = 16;

    /// The copy engine pays for every padded row, so shorter ones than this are packed by the host.
    std::ptrdiff_t shortest_direct_row = 256;
};

}  // namespace pixweld::cuda
