#include "gpu/launch/branch_launches.hpp"

namespace pixweld::cuda {

BranchLaunches::BranchLaunches(Gpu& gpu, std::span<const KernelSequence* const> branches,
                               const BranchTasks& tasks, CUstream stream)
    : gpu_(gpu), stream_(stream) {
    if (tasks.size() > 1 && std::ranges::all_of(tasks, [](const auto& own) { return own.size() == 1; })) {
        std::vector<Task> one_each;
        for (const auto& own : tasks) one_each.push_back(own.front());
        if (std::optional<Launch> launch = multi_output_launch(gpu, branches, one_each)) {
            calls_.push_back({Scratch(gpu.scratch(), 0, stream), {std::move(*launch)}});
            return;
        }
    }
    calls_.reserve(tasks.size());
    for (std::size_t n = 0; n < tasks.size(); ++n) {
        if (!tasks[n].empty()) calls_.push_back(branches[n]->plan(tasks[n], stream));
    }
}

void BranchLaunches::enqueue() {
    for (KernelSequence::Call& call : calls_) {
        for (Launch& launch : call.launches) launch.enqueue(gpu_, stream_);
    }
}

}  // namespace pixweld::cuda
