// Cuts a memory batch into transfer chunks, which say what is uploaded, computed and downloaded in which
// order. Nothing is queued here. The plan owns the device copies of host images, so it must outlive the
// queued work.
#pragma once

#include <span>
#include <vector>

#include "gpu/launch/branch_launches.hpp"
#include "gpu/transfer/memory_batches.hpp"

namespace pixweld::cuda {

/// A copy between views of one size and format.
struct Transfer {
    ConstView from;
    View to;

    /// The height of equal pieces of between `bytes` and twice as many, as nearly as whole rows allow.
    std::int64_t piece_rows(double bytes) const;

    /// The transfer of at most `count` rows, from row `first` on.
    Transfer rows(std::int64_t first, std::int64_t count) const;
};

/// One step of the copy-compute pipeline. Its uploads, tasks and downloads run in that order, and each after
/// the same part of the previous chunk. Any of them may be empty.
struct TransferChunk {
    std::vector<Transfer> uploads;
    BranchTasks tasks;  ///< All their views are in device memory.
    std::vector<Transfer> downloads;

    /// The reverse of each upload from an image that is also its own output. They restore the input after a
    /// failure.
    std::vector<Transfer> restorations;
};

/// Each host image of the batch gets a copy in device memory, which fills from the top down. So no row is
/// uploaded twice, and no chunk waits for memory that an earlier one uses.
class TransferPlan {
public:
    /// Without `overlap`, the chunks are as few as the staging memory allows.
    TransferPlan(Gpu& gpu, const MemoryBatch& batch, const TransferTuning& tuning, bool overlap);

    std::span<TransferChunk> chunks() { return chunks_; }

private:
    /// A copy in device memory of the rows `held` of a host image.
    struct Mirror {
        View view;
        Interval held;

        View rows(Interval wanted) const { return rows_of(view, wanted.begin - held.begin, wanted.size()); }
    };

    /// Takes the memory for a copy of `rows`. The result is empty for an image that is on the GPU already.
    Mirror mirror(const ConstView& image, Interval rows);
    /// Cuts `slice` into bands, and adds their uploads, tasks and downloads to the chunks.
    void add(const ImageSlice& slice);
    void add_transfer(const Transfer& transfer, std::vector<Transfer> TransferChunk::*direction);
    void start_chunk();

    MemoryPool::Lease memory_;
    std::byte* next_ = nullptr;
    double chunk_size_ = 0;
    double filled_ = 0;  ///< Bytes that the last chunk transfers so far.
    std::vector<TransferChunk> chunks_;
};

}  // namespace pixweld::cuda
