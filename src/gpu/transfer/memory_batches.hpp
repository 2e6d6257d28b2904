// Cuts a call into memory batches, each of which fits in the device memory that TransferTuning allows a call.
// The batches run one after the other. Nothing is allocated or queued here.
#pragma once

#include <span>
#include <vector>

#include "gpu/launch/kernel_sequence.hpp"
#include "gpu/transfer/transfer_tuning.hpp"
#include "ir/regions/branch_bands.hpp"

namespace pixweld::cuda {

/// A source image with its task in each branch. A `stretch` is a fraction of the image's height.
class ImageWork : public BranchBands {
public:
    /// There is a chain, a sequence and a task for each branch. All arguments must outlive this.
    ImageWork(std::span<const OpChain* const> chains, std::span<const KernelSequence* const> sequences,
              std::span<const Task> tasks, const TransferTuning& tuning);

    /// Bytes copied over PCIe for this stretch, in both directions.
    double transferred_bytes(Fraction stretch) const;

    /// The share of a memory batch that this stretch fills, where 1 reaches one of the limits.
    double memory_share(Fraction stretch) const;

    /// The number of bands to cut `stretch` into: `wanted`, or fewer if the bands would mostly repeat each
    /// other's work. At least one.
    std::int64_t band_count(Fraction stretch, double wanted) const;

    /// The number of memory batches that the whole image needs.
    std::int64_t batch_count() const;

private:
    std::span<const KernelSequence* const> sequences_;
    const TransferTuning& tuning_;
};

/// The part of an image that one memory batch holds.
struct ImageSlice {
    const ImageWork* image;
    Fraction stretch;
};

using MemoryBatch = std::vector<ImageSlice>;

/// Cuts large images into several batches, and gathers small ones into one. The result points into `images`.
std::vector<MemoryBatch> in_memory_batches(std::span<const ImageWork> images);

}  // namespace pixweld::cuda
