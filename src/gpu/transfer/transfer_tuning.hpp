// The sizes into which work is cut for its transfer over PCIe. They are fitted to an H100 on PCIe 5, and
// change no result.
#pragma once

#include <cstddef>

namespace pixweld::cuda {

/// Sizes are in bytes, and count uploads and downloads together, unless a member says otherwise.
struct TransferTuning {
    // The most memory that a call holds at once, so that an image's size does not decide whether it can run.
    double host_copy_limit = 128 << 20;  ///< Copies of host images on the GPU.
    double buffer_limit = 512 << 20;     ///< Buffers between kernels.
    double staging_limit = 96 << 20;     ///< Pinned copies of pageable images.

    /// The bytes that PCIe could have carried in the pause between two chunks. The first upload and the last
    /// download overlap nothing, so the best size for a chunk is the geometric mean of this and the total.
    double chunk_overhead = 200 << 10;
    /// PCIe would carry a smaller chunk faster than the host can queue it.
    double smallest_chunk = 2 << 20;

    /// A thread copies this much to or from pinned memory at a time. One thread is used for every two such
    /// pieces.
    double staging_piece = 256 << 10;
    int most_staging_threads = 16;

    /// The GPU's copy engine has a cost for each padded row, so the host packs rows that are shorter than
    /// this.
    std::ptrdiff_t shortest_direct_row = 256;
};

}  // namespace pixweld::cuda
