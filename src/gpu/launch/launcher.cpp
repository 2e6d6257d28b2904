#include "gpu/launch/launcher.hpp"

#include <algorithm>
#include <utility>

#include "core/numbers.hpp"
#include "gpu/launch/jobs.hpp"
#include "gpu/plan/tuning.hpp"
#include "pixweld/device/formats/bytes.hpp"

namespace pixweld::cuda {

Launcher::Launcher(Gpu& gpu, FusedKernel part)
    : gpu_(gpu),
      part_(std::move(part)),
      columns_per_pixel_(
          part_.config.engine == Engine::tile ? part_.chain.widening / separate_bands(part_.chain) : 1),
      load_size_(part_.config.engine == Engine::separable ? separable_load_size(part_.chain) : 0),
      schedule_(choose_schedule(part_)),
      values_(generate_values(part_, schedule_)) {
    // Fewer rows would only leave some of such a tile's threads idle.
    if (part_.config.engine != Engine::tile ||
        part_.config.run <= tuning::tile::fine_samples / part_.config.threads)
        return;
    const std::optional<LaunchConfig> finer =
        tile_layout(part_.chain, gpu.limits(), tuning::tile::fine_samples);
    if (finer && finer->run < part_.config.run)
        finer_ = std::make_unique<const Launcher>(gpu, FusedKernel{part_.chain, *finer});
}

Launch Launcher::plan(std::span<const Task> tasks) const {
    if (finer_ && is_too_coarse_for(tasks)) return finer_->plan(tasks);
    return part_.config.engine == Engine::stream ? plan_stream(tasks) : plan_area(tasks);
}

CUfunction Launcher::function(JobStorage storage, bool aligned) const {
    std::atomic<CUfunction>& function = functions_.at(static_cast<std::size_t>(storage) + (aligned ? 3 : 0));
    if (function == nullptr) function = gpu_.function(generate_source(part_, schedule_, storage, aligned));
    return function;
}

Launch Launcher::plan_stream(std::span<const Task> tasks) const {
    Launch launch{.threads = static_cast<unsigned>(schedule_.threads),
                  .shared_bytes = schedule_.shared_bytes};
    std::vector<device::PointwiseJob> jobs;
    jobs.reserve(tasks.size());
    for (const Task& task : tasks) {
        const std::int64_t width = task.input.width * part_.chain.widening;
        // A job counts its pixels and runs in 32 bits, so a huge image is several jobs.
        const std::int64_t rows_per_job = fitting(max_extent, width + 1);
        for (std::int64_t first = 0; first < task.output.height; first += rows_per_job) {
            const Task band = task.rows(first, rows_per_job);
            const bool packed = is_packed(band.input) && is_packed(band.output);
            const std::int64_t columns = packed ? width * band.input.height : width;
            const std::int64_t rows = packed ? 1 : band.input.height;

            // The stream engine starts a row early where that aligns its stores.
            const bool aligned =
                (device_pointer(band.output.data) | (packed ? 0 : band.output.pitch)) % 16 == 0;
            const std::int64_t lead = aligned || schedule_.interpreted ? 0 : schedule_.pixels_per_run - 1;
            const std::int64_t runs_per_row = divide_up(columns + lead, schedule_.pixels_per_run);
            jobs.push_back({surface_of(band.input), surface_of(band.output), static_cast<Word>(columns),
                            static_cast<Word>(rows), static_cast<Word>(runs_per_row),
                            add_tiles(launch, divide_up(runs_per_row * rows, schedule_.runs_per_tile()))});
        }
    }

    // The interpreter needs a buffer anyway, so one form of it serves all batches.
    launch.function = function(add_jobs(launch, jobs, schedule_.interpreted ? 0 : Arguments::max_size));
    const auto constants = std::as_bytes(std::span(values_.constants));
    if (schedule_.interpreted) {
        launch.arguments.add_stored(std::as_bytes(std::span(values_.instructions)));
        launch.arguments.add_stored(constants);
        launch.arguments.add(std::array{static_cast<int>(values_.instructions.size()),
                                        part_.chain.source_channels, schedule_.pixels_per_run});
    } else {
        launch.arguments.add_bytes(constants);
    }
    return launch;
}

std::int64_t Launcher::tiles_across(const Task& task) const {
    const OpChain& chain = part_.chain;
    const std::int64_t width = task.input.width;
    switch (part_.config.engine) {
        case Engine::march: return divide_up(width * chain.widening, schedule_.pixels_per_run);
        case Engine::tile:
            return divide_up(width * columns_per_pixel_, part_.config.width) *
                   divide_up(chain.widening / columns_per_pixel_, part_.config.bands);
        case Engine::separable: return divide_up(width, part_.config.width);
        default: break;
    }
    const Stencil* stencil =
        chain.is_pointwise() ? nullptr : &std::get<Stencil>(chain.operations[0].primitive);
    const bool by_pixels = stencil != nullptr && stencil->kind == Stencil::Kind::bilateral;
    return divide_up(width * (by_pixels ? 1 : chain.widening * chain.target_channels()), schedule_.threads);
}

bool Launcher::is_aligned(const Task& task) const {
    const auto& [chain, config] = part_;
    const auto has_aligned_rows = [](const ConstView& view, std::size_t run_size) {
        return (device_pointer(view.data) | view.pitch) % device::access_width(static_cast<int>(run_size)) ==
               0;
    };
    if (config.engine == Engine::separable)
        return (load_size_ == 2 || load_size_ % 4 == 0) && has_aligned_rows(task.input, load_size_);
    return config.engine == Engine::march && task.input.width * chain.widening % config.width == 0 &&
           has_aligned_rows(task.input, config.width * chain.source_pixel_size()) &&
           has_aligned_rows(task.output, config.width * chain.target_pixel_size());
}

int Launcher::tile_rows(std::span<const Task> tasks, bool aligned) const {
    if (part_.config.engine != Engine::march) return std::max(part_.config.rows, 1);
    std::int64_t rows = 0;
    for (const Task& task : tasks) rows += tiles_across(task) * task.output.height;
    return strip_heights_.choose(gpu_, part_.config, rows, aligned);
}

/// The smallest images are not worth a kernel of their own.
bool Launcher::is_too_coarse_for(std::span<const Task> tasks) const {
    std::int64_t tiles = 0;
    for (const Task& task : tasks)
        tiles += tiles_across(task) * divide_up(task.output.height, part_.config.rows);
    return tiles >= tuning::tile::fewest_tiles_to_refine && 2 * tiles <= gpu_.limits().multiprocessors;
}

int Launcher::rows_ahead(const Task& task) const {
    const LaunchConfig& config = part_.config;
    return static_cast<int>(
               divide_up<std::int64_t>(config.ahead * gpu_.limits().multiprocessors, tiles_across(task))) *
           config.rows;
}

Launch Launcher::plan_area(std::span<const Task> tasks) const {
    Launch launch{.threads = static_cast<unsigned>(schedule_.threads),
                  .shared_bytes = schedule_.shared_bytes};
    const bool aligned = std::ranges::all_of(tasks, [this](const Task& task) { return is_aligned(task); });
    const int rows = tile_rows(tasks, aligned);
    std::vector<device::StencilJob> jobs;
    jobs.reserve(tasks.size());
    for (const Task& task : tasks) {
        const ConstView& input = task.input;
        check_extent(input.width * part_.chain.widening * part_.chain.widest_pixel(), input.height);
        jobs.push_back({surface_of(input), surface_of(task.output),
                        static_cast<int>(input.width * columns_per_pixel_), static_cast<int>(input.height),
                        static_cast<int>(task.first_row), static_cast<int>(task.output.height),
                        add_tiles(launch, tiles_across(task) * divide_up(task.output.height, rows)),
                        static_cast<Word>(~Word{} / tiles_across(task))});
    }

    const std::array sizes = {rows, static_cast<int>(schedule_.shared_bytes / sizeof(float)),
                              rows_ahead(tasks.front())};
    const auto constants = std::as_bytes(std::span(values_.constants));
    const std::size_t others = sizeof sizes + Arguments::alignment + constants.size();
    const std::size_t limit = Arguments::limit_for(sizeof(device::StencilJob) + others);
    const JobStorage storage = add_jobs(launch, jobs, static_cast<std::ptrdiff_t>(limit - others));
    launch.function = function(storage, aligned);
    if (part_.config.engine == Engine::march) strip_heights_.learn(gpu_, launch, aligned);
    launch.arguments.add(sizes);
    launch.arguments.align();
    storage == JobStorage::memory ? launch.arguments.add_stored(constants)
                                  : launch.arguments.add_bytes(constants);
    return launch;
}

}  // namespace pixweld::cuda
