// Lays one kernel over images that are on the GPU, any number of them in one launch.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <span>

#include "core/views.hpp"
#include "gpu/launch/launch.hpp"
#include "gpu/launch/strip_heights.hpp"
#include "gpu/plan/generator.hpp"

namespace pixweld::cuda {

class Launcher {
public:
    Launcher(Gpu& gpu, FusedKernel part);

    const FusedKernel& part() const { return part_; }

    /// Compiles if it must, which is why this is apart from queueing: events around that time the kernel
    /// alone. Needs the GPU's context to be current.
    Launch plan(std::span<const Task> tasks) const;

private:
    Launch plan_stream(std::span<const Task> tasks) const;
    Launch plan_area(std::span<const Task> tasks) const;
    std::int64_t tiles_across(const Task& task) const;
    bool is_too_coarse_for(std::span<const Task> tasks) const;
    int rows_ahead(const Task& task) const;
    int tile_rows(std::span<const Task> tasks, bool aligned) const;
    bool is_aligned(const Task& task) const;
    CUfunction function(JobStorage storage, bool aligned = false) const;

    Gpu& gpu_;
    FusedKernel part_;
    int columns_per_pixel_;
    int load_size_;  ///< Of the separable engine, and otherwise 0.
    Schedule schedule_;
    KernelValues values_;
    StripHeights strip_heights_;
    std::unique_ptr<const Launcher> finer_;  ///< For images that give the usual tiles too little work.
    mutable std::array<std::atomic<CUfunction>, 6>
        functions_{};  ///< By JobStorage, then the same for aligned images.
};

}  // namespace pixweld::cuda
