// The kernels of a partitioned chain, run one after the other with buffers between them. All images must be
// in device memory. A sequence is safe to use from many threads at once.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "gpu/driver/scratch.hpp"
#include "gpu/launch/launcher.hpp"

namespace pixweld::cuda {

/// The methods need the GPU's context to be current.
class KernelSequence {
public:
    /// The launches of one call, and the memory between their kernels.
    struct Call {
        Scratch buffers;
        std::vector<Launch> launches;
    };

    KernelSequence(Gpu& gpu, std::vector<FusedKernel> kernels);

    bool has_buffers() const { return chains_.size() > 1; }
    /// The device memory that `task` needs between the kernels.
    std::size_t buffer_bytes(const Task& task) const;

    /// The launches for `tasks`. They must be queued on `stream`, in order, while the result lives.
    Call plan(std::span<const Task> tasks, CUstream stream) const;

    /// A launcher that runs the whole chain as one output of a multi-output launch, or null if there is none.
    const Launcher* multi_output_launcher() const { return multi_output_launcher_.get(); }

private:
    /// Adds what `task` needs to the sizes of the two buffers, which the kernels write alternately.
    void add_sizes(const Task& task, std::array<std::size_t, 2>& sizes) const;

    Gpu& gpu_;
    std::vector<std::unique_ptr<const Launcher>> launchers_;
    std::vector<const OpChain*> chains_;  ///< The chains of all launchers, apart from one that restores.
    std::unique_ptr<const Launcher> multi_output_launcher_;
};

/// One launch that runs `tasks[n]` through `sequences[n]`. The tasks must all have the same input, which is
/// then read from memory only once. Unset if the kernels cannot be joined.
std::optional<Launch> multi_output_launch(Gpu& gpu, std::span<const KernelSequence* const> sequences,
                                          std::span<const Task> tasks);

}  // namespace pixweld::cuda
