// `run_branches`: computes several outputs from one input.
#include <fmt/format.h>

#include <algorithm>

#include "pixweld/error.hpp"
#include "runtime/device_choice.hpp"
#include "runtime/pipeline_access.hpp"
#include "runtime/tasks.hpp"

namespace pixweld {
namespace {

/// `checked_task`, and also that the output overlaps neither the input nor the outputs of the `earlier`
/// branches.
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

void run_branches_on(Backend& backend, std::span<const Task> tasks, std::span<const Branch> branches,
                     std::span<const Plan* const> plans, const RunOptions& options) {
    std::vector<const OpChain*> chains;
    std::vector<const Executable*> executables;
    for (std::size_t n = 0; n < branches.size(); ++n) {
        chains.push_back(&plans[n]->chain);
        executables.push_back(&PipelineAccess::executable(branches[n].pipeline, *plans[n], backend));
    }
    // The executable of a plan that converts on the host is a wrapper, which the backend cannot look into.
    if (std::ranges::none_of(plans, &Plan::converts_on_host))
        return backend.run_branches(chains, executables, tasks, options);
    for (std::size_t n = 0; n < branches.size(); ++n) executables[n]->run({&tasks[n], 1}, options);
}

}  // namespace

void run_branches(const ConstView& input, std::span<const Branch> branches, const RunOptions& options) {
    // Everything is checked before anything is written.
    std::vector<Task> tasks;
    std::vector<const Plan*> plans;
    for (const Branch& branch : branches) {
        try {
            const Pipeline& sized = PipelineAccess::for_views(branch.pipeline, input, branch.output);
            tasks.push_back(checked_branch(sized, input, branch.output, tasks));
            plans.push_back(&PipelineAccess::plan(sized, input.format, branch.output.format, size_of(input)));
        } catch (const UsageError& error) {
            throw UsageError(fmt::format("branch {}: {}", plans.size(), error.what()));
        }
    }
    if (branches.empty() || input.width == 0 || input.height == 0) return;
    const DeviceChoice device = choose_device(plans, tasks, options);
    if (!device.falls_back) return run_branches_on(*device.backend, tasks, branches, plans, options);
    try {
        run_branches_on(*device.backend, tasks, branches, plans, options);
    } catch (const DeviceError& error) {
        // No output overlaps the input, so the CPU can start again.
        device.give_up_gpu(error, options);
        run_branches_on(*open_cpu().backend, tasks, branches, plans, options);
    }
}

}  // namespace pixweld
