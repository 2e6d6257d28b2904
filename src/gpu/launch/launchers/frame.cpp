// Launches device::FrameJob: a strip for each warp, over images of any format that keep their size.
#include <vector>

#include "core/numbers.hpp"
#include "gpu/launch/launcher.hpp"
#include "gpu/launch/launchers/frame_jobs.hpp"
#include "gpu/launch/launchers/strip_heights.hpp"

namespace pixweld::cuda {
namespace {

class FrameLauncher final : public Launcher {
public:
    FrameLauncher(Gpu& gpu, FusedKernel kernel, FrameGrid grid)
        : Launcher(gpu, std::move(kernel)), grid_(std::move(grid)) {}

    Launch plan(std::span<const Task> tasks) const override {
        KernelVariant variant;
        Launch launch = lay_out(tasks, variant);
        launch.function = function(variant);
        strip_heights_.record_occupancy(gpu(), launch, variant.is_aligned());
        return launch;
    }

    Launch lay_out(std::span<const Task> tasks, KernelVariant& variant) const override {
        const auto& [chain, config] = kernel();
        Launch launch = empty_launch();
        find_alignment(tasks, chain, grid_.runs, variant);
        std::vector<device::FrameJob> jobs;
        std::int64_t all_rows = 0;
        for (const Task& task : tasks) {
            const std::int64_t across =
                divide_up(padded_width(task.output) * chain.widening, grid_.strip_width);
            jobs.push_back(frame_job_of(chain, task, across));
            all_rows += jobs.back().across * task.output.height;
        }
        // An even height keeps rows that share their chroma in one strip.
        const int rows = round_up(strip_heights_.choose(gpu(), config, all_rows, variant.is_aligned()), 2);
        for (device::FrameJob& job : jobs) {
            const std::int64_t strips = std::int64_t{job.across} * divide_up(job.rows, rows);
            if (strips > max_extent) throw DeviceError("the image is too large for one launch");
            job.first_tile = add_tiles(launch, divide_up(strips, config.threads / device::warp_size));
        }
        variant.storage = add_frame_arguments(launch, jobs, rows,
                                              device::exchange_words(config.exchange_words), constants());
        return launch;
    }

private:
    FrameGrid grid_;
    StripHeights strip_heights_;
};

}  // namespace

std::unique_ptr<const Launcher> make_launcher(Gpu& gpu, FusedKernel kernel, FrameGrid grid) {
    return std::make_unique<const FrameLauncher>(gpu, std::move(kernel), std::move(grid));
}

}  // namespace pixweld::cuda
