// Runs a kernel on images wherever they are, carrying those in host memory to the GPU and back.
#pragma once

#include "cuda/launcher.hpp"
#include "plan/backend.hpp"

namespace pixweld::cuda {

class GpuExecutable final : public Executable {
public:
    GpuExecutable(Gpu& gpu, const Kernel& kernel) : gpu_(gpu), launcher_(gpu, kernel) {}

    void run(std::span<const Task> tasks, const RunOptions& options) const override;

private:
    void run_and_wait(std::span<const Task> tasks, const Queue& queue, CUstream stream, Timing* timing) const;

    Gpu& gpu_;
    Launcher launcher_;
};

}  // namespace pixweld::cuda
