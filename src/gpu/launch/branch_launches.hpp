// All launches for a batch of images in device memory, each of which may go through several branches. One
// image with several branches becomes a single multi-output launch where that is possible.
#pragma once

#include <span>
#include <vector>

#include "gpu/launch/kernel_sequence.hpp"

namespace pixweld::cuda {

/// The tasks of each branch.
using BranchTasks = std::vector<std::vector<Task>>;

/// Needs the GPU's context to be current. The constructor may compile, so queueing is a separate step that
/// can be timed on its own.
class BranchLaunches {
public:
    BranchLaunches(Gpu& gpu, std::span<const KernelSequence* const> branches, const BranchTasks& tasks,
                   CUstream stream);

    void enqueue();

private:
    Gpu& gpu_;
    CUstream stream_;
    std::vector<KernelSequence::Call> calls_;
};

}  // namespace pixweld::cuda
