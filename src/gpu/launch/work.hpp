// The launches for some images that are on the GPU, each of which may go through several branches.
#pragma once

#include <span>
#include <vector>

#include "gpu/launch/sequence.hpp"

namespace pixweld::cuda {

/// The tasks of each branch.
using BranchTasks = std::vector<std::vector<Task>>;

/// Needs the GPU's context to be current. Planning may compile, so it is apart from queueing.
class Work {
public:
    Work(Gpu& gpu, std::span<const Sequence* const> branches, const BranchTasks& tasks, CUstream stream);

    void enqueue();

private:
    Gpu& gpu_;
    CUstream stream_;
    std::vector<Sequence::Call> calls_;
};

}  // namespace pixweld::cuda
