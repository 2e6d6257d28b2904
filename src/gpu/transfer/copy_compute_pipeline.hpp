// Overlaps PCIe transfers with kernels. Transfer chunks are queued on three streams, so that one is uploaded
// while the previous one is computed and the one before that is downloaded.
#pragma once

#include <span>

#include "gpu/transfer/staging.hpp"
#include "pixweld/pipeline.hpp"

namespace pixweld::cuda {

/// An object serves one call. The methods need the GPU's context to be current, and the constructor's
/// arguments must outlive the object.
class CopyComputePipeline {
public:
    /// If `options` asks for timing, uploads, kernels and downloads do not overlap, so that each is timed
    /// alone.
    CopyComputePipeline(Gpu& gpu, CallStreams& streams, std::span<const KernelSequence* const> branches,
                        const TransferTuning& tuning, const RunOptions& options)
        : gpu_(gpu), call_streams_(streams), branches_(branches), tuning_(tuning), options_(options) {}

    /// Makes all later work wait for what is already queued on `stream`.
    void follow(CUstream stream) const { order_streams(stream, call_streams_.first.get()); }

    /// When this returns or throws, nothing of the batch is still queued. If the GPU fails, any inputs in
    /// host memory that the batch has overwritten are restored. If that fails too, the exception is an
    /// InputLost.
    void run(const MemoryBatch& batch) const;

private:
    struct ChunkStreams {
        CUstream upload;
        CUstream compute;
        CUstream download;
    };

    ChunkStreams streams_for(std::size_t chunks) const;
    void order_streams(CUstream from, CUstream to) const;
    /// Runs the `chunks` that `staging` has taken, and waits for them.
    void run_staged(Staging& staging, std::span<const TransferChunk> chunks) const;
    void submit(const TransferChunk& chunk, const ChunkStreams& streams) const;
    void submit_timed(const TransferChunk& chunk, CUstream stream) const;
    void download(const TransferChunk& chunk, CUstream stream) const;
    void undo(std::span<const TransferChunk> chunks) const;

    Gpu& gpu_;
    CallStreams& call_streams_;
    std::span<const KernelSequence* const> branches_;
    const TransferTuning& tuning_;
    const RunOptions& options_;
    /// The batch's latest chunk that may have written to host memory.
    mutable const TransferChunk* last_download_ = nullptr;
};

}  // namespace pixweld::cuda
