// What of a load is uploaded, computed and downloaded when. Nothing is queued here.
#pragma once

#include <span>
#include <vector>

#include "gpu/launch/work.hpp"
#include "gpu/transfer/memory_batches.hpp"

namespace pixweld::cuda {

/// A copy between views of one size and format.
struct Transfer {
    ConstView from;
    View to;

    /// The height of equal pieces that have from `bytes` to twice as many, as far as rows can be cut.
    std::int64_t piece_rows(double bytes) const;

    /// At most `count` rows.
    Transfer rows(std::int64_t first, std::int64_t count) const;
};

/// Its three parts follow each other, and the same parts of earlier waves. Any of them may be empty.
struct TransferChunk {
    std::vector<Transfer> uploads;
    BranchTasks tasks;  ///< With every view on the GPU.
    std::vector<Transfer> downloads;

    /// The reverse of each upload from an image that is also its own output, for undoing the downloads.
    std::vector<Transfer> undoings;
};

/// Gives the load's host images copies on the GPU, which fill from the top down. So no row is uploaded twice,
/// and no wave waits for memory that an earlier one uses.
class TransferPlan {
public:
    /// Unless they are to `overlap`, the waves are as few as the staging memory allows.
    TransferPlan(Gpu& gpu, const MemoryBatch& load, const TransferTuning& tuning, bool overlap);

    std::span<TransferChunk> waves() { return waves_; }

private:
    /// Some rows of an image, on the GPU.
    struct Mirror {
        View view;
        Interval held;

        View rows(Interval wanted) const { return rows_of(view, wanted.begin - held.begin, wanted.size()); }
    };

    Mirror mirror(const ConstView& image, Interval rows);
    void add(const ImageSlice& portion);
    void add_transfer(const Transfer& transfer, std::vector<Transfer> TransferChunk::*direction);
    void start_wave();

    MemoryPool::Lease memory_;
    std::byte* next_ = nullptr;
    double wave_size_ = 0;
    double filled_ = 0;  ///< Of the last wave.
    std::vector<TransferChunk> waves_;
};

}  // namespace pixweld::cuda
