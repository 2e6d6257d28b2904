// Launches device::GatherJob: tiles of the result, with a table for each axis that gives their sources.
#include <vector>

#include "core/numbers.hpp"
#include "gpu/launch/launcher.hpp"
#include "gpu/launch/launchers/frame_jobs.hpp"

namespace pixweld::cuda {
namespace {

class GatherLauncher final : public Launcher {
public:
    GatherLauncher(Gpu& gpu, FusedKernel kernel, GatherGrid grid)
        : Launcher(gpu, std::move(kernel)), grid_(grid) {}

    Launch lay_out(std::span<const Task> tasks, KernelVariant& variant) const override {
        const OpChain& chain = kernel().chain;
        const std::optional<device::TransposedTile>& tile = grid_.transposed_tile;
        Launch launch = empty_launch();
        std::vector<device::GatherJob> jobs;
        for (const Task& task : tasks) {
            const std::int64_t across =
                tile ? divide_up(task.output.width, tile->columns())
                     : divide_up(task.output.width * chain.source_channels, device::sample_threads);
            device::GatherJob& job = jobs.emplace_back(device::GatherJob{frame_job_of(chain, task, across)});
            const AxisMaps maps = axis_maps(chain, task.whole_input());
            job.columns = source_table(gpu(), maps.across, launch);
            job.lines = source_table(gpu(), maps.down, launch);
            job.first_tile = add_tiles(
                launch, across * divide_up(task.output.height, tile ? tile->rows() : device::gather_rows));
        }
        variant.storage = add_frame_arguments(launch, jobs, /*strip_rows=*/0, /*warp_floats=*/0, constants());
        return launch;
    }

private:
    GatherGrid grid_;
};

}  // namespace

std::unique_ptr<const Launcher> make_launcher(Gpu& gpu, FusedKernel kernel, GatherGrid grid) {
    return std::make_unique<const GatherLauncher>(gpu, std::move(kernel), grid);
}

}  // namespace pixweld::cuda
