// Queues waves on three streams, so that one is uploaded while the one before is computed and the one before
// that is downloaded.
#pragma once

#include <span>

#include "gpu/transfer/staging.hpp"
#include "pixweld/pipeline.hpp"

namespace pixweld::cuda {

/// The methods need the GPU's context to be current. All arguments must outlive it.
class CopyComputePipeline {
public:
    /// With `timing`, stages do not overlap, so that each is timed alone.
    CopyComputePipeline(Gpu& gpu, Queue& queue, std::span<const Sequence* const> branches,
                        const TransferTuning& tuning, const RunOptions& options)
        : gpu_(gpu), queue_(queue), branches_(branches), tuning_(tuning), options_(options) {}

    /// Makes everything later wait for what `stream` has now.
    void follow(CUstream stream) const { hand_over(stream, queue_.first.get()); }

    /// When this returns or throws, nothing of the load is still queued. If the GPU fails, inputs in host
    /// memory that the load has overwritten are restored, or else the exception is an InputLost.
    void run(const MemoryBatch& load) const;

private:
    struct Streams {
        CUstream upload;
        CUstream compute;
        CUstream download;
    };

    Streams streams_for(std::size_t waves) const;
    void hand_over(CUstream from, CUstream to) const;
    void run_staged(Staging& staging, std::span<const TransferChunk> waves) const;
    void submit(const TransferChunk& wave, const Streams& streams) const;
    void submit_timed(const TransferChunk& wave, CUstream stream) const;
    void download(const TransferChunk& wave, CUstream stream) const;
    void undo(std::span<const TransferChunk> waves) const;

    Gpu& gpu_;
    Queue& queue_;
    std::span<const Sequence* const> branches_;
    const TransferTuning& tuning_;
    const RunOptions& options_;
    mutable const TransferChunk* last_download_ =
        nullptr;  ///< The load's latest wave that may have written to the host.
};

}  // namespace pixweld::cuda
