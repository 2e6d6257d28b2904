// Launches device::StencilJob: a grid of tiles or strips over interleaved images that keep their size.
#include <algorithm>
#include <array>
#include <vector>

#include "core/numbers.hpp"
#include "gpu/launch/launcher.hpp"
#include "gpu/launch/launchers/jobs.hpp"
#include "gpu/launch/launchers/strip_heights.hpp"
#include "gpu/plan/tuning.hpp"

namespace pixweld::cuda {
namespace {

class StencilLauncher final : public Launcher {
public:
    StencilLauncher(Gpu& gpu, FusedKernel kernel, StencilGrid grid)
        : Launcher(gpu, std::move(kernel)), grid_(std::move(grid)) {
        if (grid_.finer_config) finer_ = make_launcher(gpu, {this->kernel().chain, *grid_.finer_config});
    }

    Launch plan(std::span<const Task> tasks) const override {
        if (finer_ && is_too_coarse_for(tasks)) return finer_->plan(tasks);
        KernelVariant variant;
        Launch launch = lay_out(tasks, variant);
        launch.function = function(variant);
        if (grid_.has_strips) strip_heights_.record_occupancy(gpu(), launch, variant.is_aligned());
        return launch;
    }

    Launch lay_out(std::span<const Task> tasks, KernelVariant& variant) const override {
        const OpChain& chain = kernel().chain;
        Launch launch = empty_launch();
        const bool aligned =
            std::ranges::all_of(tasks, [this](const Task& task) { return is_aligned(task); });
        variant.source_aligned = aligned;
        variant.target_aligned = aligned;
        const int rows = tile_rows(tasks, aligned);
        std::vector<device::StencilJob> jobs;
        jobs.reserve(tasks.size());
        for (const Task& task : tasks) {
            const ConstView& input = task.input;
            check_extent(input.width * chain.widening * chain.widest_pixel(), input.height);
            const std::int64_t across = tiles_across(task);
            jobs.push_back({surface_of(input), surface_of(task.output),
                            static_cast<int>(input.width * grid_.columns_per_pixel),
                            static_cast<int>(input.height), static_cast<int>(task.first_row),
                            static_cast<int>(task.output.height),
                            add_tiles(launch, across * divide_up(task.output.height, rows)),
                            static_cast<Word>(~Word{} / across)});
        }
        // The members of device::StencilArguments between the jobs and the constants.
        const std::array sizes = {rows, static_cast<int>(launch.shared_bytes / sizeof(float)),
                                  prefetched_rows(tasks.front())};
        const std::size_t others = sizeof sizes + KernelArguments::alignment + constants().size();
        const std::size_t limit = KernelArguments::limit_for(sizeof(device::StencilJob) + others);
        variant.storage = add_jobs(launch, jobs, static_cast<std::ptrdiff_t>(limit - others));
        launch.arguments.add(sizes);
        launch.arguments.align();
        variant.storage == JobStorage::memory ? launch.arguments.add_stored(constants())
                                              : launch.arguments.add_bytes(constants());
        return launch;
    }

private:
    std::int64_t tiles_across(const Task& task) const {
        return divide_up(task.input.width * grid_.units_per_pixel, grid_.tile_width) * grid_.channel_groups;
    }

    int tile_rows(std::span<const Task> tasks, bool aligned) const {
        if (!grid_.has_strips) return std::max(kernel().config.rows, 1);
        std::int64_t rows = 0;
        for (const Task& task : tasks) rows += tiles_across(task) * task.output.height;
        return strip_heights_.choose(gpu(), kernel().config, rows, aligned);
    }

    bool is_aligned(const Task& task) const {
        return grid_.runs && task.input.width * kernel().chain.widening % grid_.runs->pixels == 0 &&
               has_aligned_rows(task.input, grid_.runs->source_bytes) &&
               has_aligned_rows(task.output, grid_.runs->target_bytes);
    }

    /// Whether the tiles would leave half of the multiprocessors idle. The smallest images are not worth
    /// compiling another kernel for.
    bool is_too_coarse_for(std::span<const Task> tasks) const {
        std::int64_t tiles = 0;
        for (const Task& task : tasks)
            tiles += tiles_across(task) * divide_up(task.output.height, kernel().config.rows);
        return tiles >= tuning::tile::fewest_tiles_to_refine && 2 * tiles <= gpu().limits().multiprocessors;
    }

    /// How many rows below a tile lies the tile whose source it prefetches.
    int prefetched_rows(const Task& task) const {
        const LaunchConfig& config = kernel().config;
        const int tiles = config.prefetch * gpu().limits().multiprocessors;
        return static_cast<int>(divide_up<std::int64_t>(tiles, tiles_across(task))) * config.rows;
    }

    StencilGrid grid_;
    StripHeights strip_heights_;
    std::unique_ptr<const Launcher> finer_;
};

}  // namespace

std::unique_ptr<const Launcher> make_launcher(Gpu& gpu, FusedKernel kernel, StencilGrid grid) {
    return std::make_unique<const StencilLauncher>(gpu, std::move(kernel), std::move(grid));
}

}  // namespace pixweld::cuda
