#include "gpu/launch/work.hpp"

namespace pixweld::cuda {

Work::Work(Gpu& gpu, std::span<const Sequence* const> branches, const BranchTasks& tasks, CUstream stream)
    : gpu_(gpu), stream_(stream) {
    if (tasks.size() > 1 && std::ranges::all_of(tasks, [](const auto& own) { return own.size() == 1; })) {
        std::vector<Task> one_each;
        for (const auto& own : tasks) one_each.push_back(own.front());
        if (std::optional<Launch> launch = launch_together(gpu, branches, one_each)) {
            calls_.push_back({Scratch(gpu.scratch(), 0, stream), {std::move(*launch)}});
            return;
        }
    }
    calls_.reserve(tasks.size());
    for (std::size_t n = 0; n < tasks.size(); ++n) {
        if (!tasks[n].empty()) calls_.push_back(branches[n]->plan(tasks[n], stream));
    }
}

void Work::enqueue() {
    for (Sequence::Call& call : calls_) {
        for (Launch& launch : call.launches) launch.enqueue(gpu_, stream_);
    }
}

}  // namespace pixweld::cuda
