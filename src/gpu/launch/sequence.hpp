// The kernels of a plan, one after the other, with buffers between them.
#pragma once

#include <deque>
#include <span>
#include <variant>
#include <vector>

#include "gpu/driver/scratch.hpp"
#include "gpu/launch/frame_launcher.hpp"
#include "gpu/launch/launcher.hpp"

namespace pixweld::cuda {

/// The methods need the GPU's context to be current.
class Sequence {
public:
    struct Call {
        Scratch buffers;
        std::vector<Launch> launches;
    };

    Sequence(Gpu& gpu, std::vector<FusedKernel> parts);

    bool has_buffers() const { return chains_.size() > 1; }
    std::size_t buffer_bytes(const Task& task) const;

    /// For images on the GPU. The launches must be queued on `stream`, in order, while the result lives.
    Call plan(std::span<const Task> tasks, CUstream stream) const;

    /// One that does all the work and can share a launch with others, if there is any.
    const FrameLauncher* sharer() const { return sharer_ ? &*sharer_ : nullptr; }

private:
    /// Adds what `task` needs of the two buffers that the kernels write in turn.
    void add_sizes(const Task& task, std::array<std::size_t, 2>& sizes) const;
    Launch plan_part(std::size_t n, std::span<const Task> tasks) const;

    Gpu& gpu_;
    std::deque<std::variant<Launcher, FrameLauncher>> launchers_;
    std::vector<const OpChain*> chains_;  ///< Of all launchers but one that restores.
    std::optional<FrameLauncher> sharer_;
};

/// One launch for a task of each sequence, all on the same input, which then comes from memory once. Unset
/// where their plans do not allow it.
std::optional<Launch> launch_together(Gpu& gpu, std::span<const Sequence* const> sequences,
                                      std::span<const Task> tasks);

}  // namespace pixweld::cuda
