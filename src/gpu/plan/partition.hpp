// Cuts a chain into the kernels that a GPU runs one after the other, and chooses an engine for each.
//
// Every chain has a partition, and all partitions of a chain give the same bytes. Nothing here needs a GPU or
// the CUDA toolkit, and nothing depends on the size of an image.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpu/plan/engine.hpp"
#include "ir/plan.hpp"

namespace pixweld {

/// Restrictions on the partitioner. Tests use them to show that the choice of kernels changes no result.
struct PartitionOptions {
    bool fuse = true;  ///< If false, the chain is cut wherever it can be.

    /// Engines that must not be used. Those that remain must still be able to run every single operation.
    std::vector<const Engine*> excluded = {};
};

/// Cuts wherever an intermediate buffer costs less than recomputing the halo would, and wherever no engine
/// can fuse any further.
std::vector<FusedKernel> partition(const OpChain& chain, const GpuLimits& limits = {},
                                   const PartitionOptions& options = {});

/// `kernel`, reconfigured so that it can be one output of a multi-output launch. Unset if that is impossible
/// or slow.
std::optional<FusedKernel> for_multi_output(const FusedKernel& kernel, const GpuLimits& limits);

/// The plan's kernels in words, with the bytes that they move for an image of `size`.
std::string describe_kernels(const Plan& plan, Size size, const GpuLimits& limits = {});

}  // namespace pixweld
