// Several outputs from one input.
#include <fmt/format.h>

#include <algorithm>

#include "core/numbers.hpp"
#include "core/stopwatch.hpp"
#include "cpu/backend.hpp"
#include "cpu/thread_pool.hpp"
#include "cuda/backend.hpp"
#include "pixweld/error.hpp"
#include "plan/sweep.hpp"
#include "runtime/device_choice.hpp"
#include "runtime/pipeline_access.hpp"
#include "runtime/tasks.hpp"

namespace pixweld {
namespace {

/// Of the source. The first branch leaves it in the core's cache for the others.
constexpr std::size_t shared_band_bytes = 512 << 10;
/// Every band computes its halo again, so it has this many times the rows of the thinnest.
constexpr std::int64_t shared_band_thickness = 12;

struct Branches {
    std::vector<const Kernel*> kernels;
    std::vector<const Executable*> executables;
    std::vector<Task> tasks;

    void add(const Kernel* kernel, const Executable* executable, const Task& task) {
        kernels.push_back(kernel);
        executables.push_back(executable);
        tasks.push_back(task);
    }

    void run_whole(std::size_t n, int threads) const {
        executables[n]->run({&tasks[n], 1}, {.threads = threads});
    }
};

/// Each thread takes a band of the source through all branches.
void run_in_shared_bands(const Branches& branches, std::int64_t count, int threads) {
    if (count > threads) count -= count % threads;
    const RunOptions options{.threads = static_cast<int>(divide_up<std::int64_t>(threads, count))};
    const Sweep sweep(branches.kernels, branches.tasks);
    cpu::parallel_for(static_cast<std::size_t>(count), threads, [&](std::size_t band) {
        for (std::size_t n = 0; n < branches.tasks.size(); ++n) {
            const Interval rows =
                sweep.output_rows(n, Stretch{}.part(static_cast<std::int64_t>(band), count));
            if (rows.size() == 0) continue;
            const Task task = sweep.band(n, rows);
            branches.executables[n]->run({&task, 1}, options);
        }
    });
}

void run_branches_on_cpu(const Branches& all, int threads) {
    const ConstView& input = all.tasks[0].input;
    const Sweep sweep(all.kernels, all.tasks);
    Branches sharing;
    auto count = static_cast<std::int64_t>(packed_size(input) / shared_band_bytes);
    for (std::size_t n = 0; n < all.tasks.size(); ++n) {
        const std::int64_t most =
            input.height / (shared_band_thickness * sweep.thinnest_band(n).input.height);
        if (std::min(count, most) < 2) {
            all.run_whole(n, threads);
        } else {
            sharing.add(all.kernels[n], all.executables[n], all.tasks[n]);
            count = std::min(count, most);
        }
    }
    if (sharing.tasks.size() == 1) sharing.run_whole(0, threads);
    if (sharing.tasks.size() > 1) run_in_shared_bands(sharing, count, threads);
}

/// The outputs must also lie apart from the input and from those of the `earlier` branches.
Task checked_branch(const Pipeline& pipeline, const ConstView& input, const View& output,
                    std::span<const Task> earlier) {
    const Task task = checked_task(input, output, pipeline.output_size(size_of(input)));
    if (input.width == 0 || input.height == 0) return task;
    if (task.input.data == task.output.data) throw UsageError("the output overlaps the input");
    for (std::size_t n = 0; n < earlier.size(); ++n) {
        if (views_overlap(task.output, earlier[n].output))
            throw UsageError(fmt::format("the output overlaps that of branch {}", n));
    }
    return task;
}

/// `all` has the tasks alone.
void run_branches_on(const DeviceChoice& device, Branches all, std::span<const Branch> branches,
                     std::span<const Plan* const> plans, const RunOptions& options) {
    for (std::size_t n = 0; n < branches.size(); ++n) {
        all.kernels.push_back(&plans[n]->kernel);
        all.executables.push_back(
            &PipelineAccess::executable(branches[n].pipeline, *plans[n], device.backend));
    }

    if (std::ranges::any_of(plans, &Plan::narrows)) {
        for (std::size_t n = 0; n < branches.size(); ++n)
            all.executables[n]->run({&all.tasks[n], 1}, options);
        return;
    }
    if (device.gpu >= 0) return cuda::run_branches(all.executables, all.tasks, options);
    const Stopwatch stopwatch;
    run_branches_on_cpu(all, cpu::thread_count(options.threads));
    if (options.timing != nullptr) options.timing->compute += stopwatch.milliseconds();
}

}  // namespace

void run_branches(const ConstView& input, std::span<const Branch> branches, const RunOptions& options) {
    // Everything is checked before anything is written.
    Branches all;
    std::vector<const Plan*> plans;
    for (const Branch& branch : branches) {
        try {
            const Pipeline& sized = PipelineAccess::for_views(branch.pipeline, input, branch.output);
            all.tasks.push_back(checked_branch(sized, input, branch.output, all.tasks));
            plans.push_back(&PipelineAccess::plan(sized, input.format, branch.output.format, size_of(input)));
        } catch (const UsageError& error) {
            throw UsageError(fmt::format("branch {}: {}", plans.size(), error.what()));
        }
    }
    if (branches.empty() || input.width == 0 || input.height == 0) return;
    const DeviceChoice device = choose_device(plans, all.tasks, options);
    if (!device.falls_back) return run_branches_on(device, std::move(all), branches, plans, options);
    try {
        run_branches_on(device, all, branches, plans, options);
    } catch (const DeviceError& error) {
        // No output overlaps the input, so the CPU can start again.
        device.give_up_gpu(error, options);
        run_branches_on({cpu::backend()}, std::move(all), branches, plans, options);
    }
}

}  // namespace pixweld
