// Runs one kernel on images that are on the GPU, any number of them in one launch.
#pragma once

#include <array>
#include <atomic>
#include <span>
#include <vector>

#include "core/views.hpp"
#include "cuda/generator.hpp"
#include "cuda/gpu.hpp"
#include "pixweld/device/engines/batch.hpp"

namespace pixweld::cuda {

/// The methods need the GPU's context to be current.
class Launcher {
public:
    struct Launch {
        std::vector<device::Job> jobs;
        unsigned tiles = 0;
        JobStorage storage = JobStorage::one;
        CUfunction function = nullptr;
    };

    Launcher(Gpu& gpu, Kernel kernel);

    /// Compiles if it must, which is why this is apart from `enqueue`: events around that time the kernel
    /// alone.
    Launch plan(std::span<const Task> tasks) const;

    void enqueue(const Launch& launch, CUstream stream) const;

private:
    void add_jobs(const Task& task, Launch& launch) const;
    void start(const Launch& launch, const std::byte* call_buffer, CUstream stream) const;

    Gpu& gpu_;
    Kernel kernel_;
    Schedule schedule_;
    KernelValues values_;
    mutable std::array<std::atomic<CUfunction>, 3> functions_{};  ///< By JobStorage.
};

}  // namespace pixweld::cuda
