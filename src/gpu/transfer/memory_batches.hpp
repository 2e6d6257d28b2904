// Cutting a call into loads, each of which fits in the memory that a call may take on the GPU.
#pragma once

#include <span>
#include <vector>

#include "gpu/launch/sequence.hpp"
#include "gpu/transfer/transfer_tuning.hpp"
#include "ir/branch_bands.hpp"

namespace pixweld::cuda {

/// A source image, and what each branch makes of it.
class ImageWork : public BranchBands {
public:
    /// There is a kernel, a sequence and a task for each branch. All arguments must outlive this.
    ImageWork(std::span<const OpChain* const> chains, std::span<const Sequence* const> sequences,
              std::span<const Task> tasks, const TransferTuning& tuning);

    /// Those that cross the link.
    double carried_bytes(Fraction stretch) const;

    /// The share of the limits that it takes.
    double weight(Fraction stretch) const;

    /// `wanted`, or fewer where the bands would mostly repeat each other's work, and at least one.
    std::int64_t band_count(Fraction stretch, double wanted) const;

    std::int64_t load_count() const;

private:
    std::span<const Sequence* const> sequences_;
    const TransferTuning& tuning_;
};

struct ImageSlice {
    const ImageWork* cargo;
    Fraction stretch;
};

using MemoryBatch = std::vector<ImageSlice>;

/// Cuts large images, and gathers small ones.
std::vector<MemoryBatch> in_memory_batches(std::span<const ImageWork> cargoes);

}  // namespace pixweld::cuda
