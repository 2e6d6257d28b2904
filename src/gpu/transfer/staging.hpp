// Stages host memory that the GPU cannot copy at full speed through pinned memory. Several threads pack and
// unpack the rows of one transfer chunk while other chunks cross PCIe.
//
// A Staging is run once, and must live until all that was submitted has finished.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <span>
#include <vector>

#include "gpu/transfer/transfer_plan.hpp"

namespace pixweld::cuda {

class Staging {
public:
    /// Takes as many of `chunks` as fit in the staging limit, and at least one. Their transfers are
    /// redirected to pinned memory where they need it.
    Staging(Gpu& gpu, std::span<TransferChunk> chunks, const TransferTuning& tuning);

    std::size_t chunk_count() const { return pieces_to_pack_.size(); }

    /// Whether `run` will wait for this chunk's downloads.
    bool awaits(std::size_t chunk) const { return awaited_[chunk]; }

    /// Calls `submit` for each chunk once its uploads are packed, and `await` before it unpacks the chunk's
    /// downloads. Each is called in order and for one chunk at a time, from any thread.
    void run(int threads, const std::function<void(std::size_t)>& submit,
             const std::function<void(std::size_t)>& await);

private:
    /// Some rows that one thread copies between a host image and pinned memory.
    struct Piece {
        Transfer transfer;
        std::size_t chunk;
    };

    void submit_ready(std::unique_lock<std::mutex>& lock, const std::function<void(std::size_t)>& submit);
    bool wait_for_downloads(std::size_t chunk, const std::function<void(std::size_t)>& await);

    MemoryPool::Lease memory_;
    int useful_threads_ = 1;
    std::vector<Piece> packing_;
    std::vector<Piece> unpacking_;
    std::vector<bool> awaited_;

    std::mutex mutex_;
    std::condition_variable progress_;
    std::vector<std::size_t> pieces_to_pack_;  ///< For each chunk, the pieces that are not packed yet.
    std::size_t submitted_ = 0;                ///< The number of chunks that have been queued.
    std::size_t arrived_ = 0;                  ///< The number of chunks whose downloads are complete.
    bool submitting_ = false;
    bool awaiting_ = false;
    bool failed_ = false;
};

}  // namespace pixweld::cuda
