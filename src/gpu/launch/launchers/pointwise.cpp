// Launches device::PointwiseJob. An image without padding between its rows is treated as one long row.
#include <array>
#include <vector>

#include "core/numbers.hpp"
#include "gpu/launch/launcher.hpp"
#include "gpu/launch/launchers/jobs.hpp"

namespace pixweld::cuda {
namespace {

class PointwiseLauncher final : public Launcher {
public:
    PointwiseLauncher(Gpu& gpu, FusedKernel kernel, PointwiseGrid grid)
        : Launcher(gpu, std::move(kernel)), grid_(std::move(grid)) {}

    Launch lay_out(std::span<const Task> tasks, KernelVariant& variant) const override {
        Launch launch = empty_launch();
        std::vector<device::PointwiseJob> jobs;
        jobs.reserve(tasks.size());
        for (const Task& task : tasks) {
            const std::int64_t width = task.input.width * kernel().chain.widening;
            // A job counts its pixels and runs in 32 bits, so a huge image becomes several jobs.
            const std::int64_t rows_per_job = count_that_fits(max_extent, width + 1);
            for (std::int64_t first = 0; first < task.output.height; first += rows_per_job)
                jobs.push_back(job_of(task.rows(first, rows_per_job), width, launch));
        }
        // The interpreter needs an upload anyway, so one variant of it serves batches of all sizes.
        variant.storage = add_jobs(launch, jobs, grid_.interpreted ? 0 : KernelArguments::max_size);
        if (grid_.interpreted) {
            launch.arguments.add_stored(std::as_bytes(std::span(grid_.instructions)));
            launch.arguments.add_stored(constants());
            launch.arguments.add(std::array{static_cast<int>(grid_.instructions.size()),
                                            kernel().chain.source_channels, grid_.pixels_per_run});
        } else {
            launch.arguments.add_bytes(constants());
        }
        return launch;
    }

private:
    /// Also adds the job's blocks to `launch`. `width` is that of the widened image.
    device::PointwiseJob job_of(const Task& band, std::int64_t width, Launch& launch) const {
        const bool contiguous = is_contiguous(band.input) && is_contiguous(band.output);
        const std::int64_t columns = contiguous ? width * band.input.height : width;
        const std::int64_t rows = contiguous ? 1 : band.input.height;
        // The engine starts a row's first run before the row, where that aligns its stores.
        const bool aligned =
            (device_pointer(band.output.data) | (contiguous ? 0 : band.output.pitch)) % 16 == 0;
        const std::int64_t lead = aligned || grid_.interpreted ? 0 : grid_.pixels_per_run - 1;
        const std::int64_t runs_per_row = divide_up(columns + lead, grid_.pixels_per_run);
        return {surface_of(band.input),
                surface_of(band.output),
                static_cast<Word>(columns),
                static_cast<Word>(rows),
                static_cast<Word>(runs_per_row),
                add_tiles(launch, divide_up(runs_per_row * rows, grid_.runs_per_block))};
    }

    PointwiseGrid grid_;
};

}  // namespace

std::unique_ptr<const Launcher> make_launcher(Gpu& gpu, FusedKernel kernel, PointwiseGrid grid) {
    return std::make_unique<const PointwiseLauncher>(gpu, std::move(kernel), std::move(grid));
}

}  // namespace pixweld::cuda
