// Launches device::ResizeJob: strips of the result, with tables of taps for each size of source.
#include "gpu/plan/engines/resize.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "core/numbers.hpp"
#include "core/recent_cache.hpp"
#include "gpu/launch/launcher.hpp"
#include "gpu/launch/launchers/frame_jobs.hpp"
#include "gpu/launch/launchers/resize_strips.hpp"

namespace pixweld::cuda {
namespace {

using device::TapGroup;
using device::warp_size;

/// With `nearest`, the maps take the nearest source whatever the chain's filter is.
AxisMaps maps_of(const OpChain& chain, Size input, bool nearest) {
    AxisMaps maps = axis_maps(chain, input);
    if (!nearest) return maps;
    for (std::vector<AxisMap>* axis : {&maps.across, &maps.down}) {
        for (AxisMap& map : *axis) map.filter = ResizeFilter::nearest;
    }
    return maps;
}

class ResizeLauncher final : public Launcher {
public:
    ResizeLauncher(Gpu& gpu, FusedKernel kernel, ResizeGrid grid)
        : Launcher(gpu, std::move(kernel)), grid_(std::move(grid)) {}

    Launch lay_out(std::span<const Task> tasks, KernelVariant& variant) const override;

private:
    /// What the jobs of one launch have in common. `chunks` and `capability` are the most that any job needs.
    struct Strips {
        int rows = 0;
        int chunks = 1;
        device::ResizeCapability capability = device::ResizeCapability::one_pass;
        bool cooperative = false;
    };

    /// One job for each task and group of channels. Also adds their blocks to `launch`, and fills in
    /// `strips`.
    std::vector<device::ResizeJob> resize_jobs(std::span<const Task> tasks, Launch& launch,
                                               Strips& strips) const;

    /// Sets the members of `job` that follow from the size of its source. The launch has `strip_rows` rows of
    /// strips.
    void set_taps(device::ResizeJob& job, Size input, bool nearest, std::int64_t strip_rows, Launch& launch,
                  Strips& strips) const;

    StripWidths strip_widths(Size input, bool nearest, std::int64_t strip_rows) const;

    ResizeGrid grid_;

    /// The key is the size of the source, the rows of strips in the launch, and whether the taps are the
    /// nearest.
    mutable RecentCache<std::array<std::int64_t, 4>, StripWidths> strip_widths_{1 << 20};
};

Launch ResizeLauncher::lay_out(std::span<const Task> tasks, KernelVariant& variant) const {
    const auto& [chain, config] = kernel();
    Launch launch = empty_launch();
    if (!grid_.in_channel_groups) find_alignment(tasks, chain, grid_.runs, variant);
    Strips strips;
    const std::vector<device::ResizeJob> jobs = resize_jobs(tasks, launch, strips);
    variant.capability = strips.capability;
    variant.cooperative = strips.cooperative;
    if (strips.cooperative) launch.threads = static_cast<unsigned>(strips.chunks * warp_size);
    const int shared_floats =
        strips.cooperative
            ? resize_cooperative_floats(chain, config, strips.chunks,
                                        strips.capability == device::ResizeCapability::long_sums)
            : resize_block_floats(chain, config, strips.chunks);
    launch.shared_bytes = static_cast<unsigned>(sizeof(float) * shared_floats);
    const int warp_floats = resize_warp_floats(config, strips.cooperative ? 0 : strips.chunks);
    variant.storage = add_frame_arguments(launch, jobs, strips.rows, warp_floats, constants());
    return launch;
}

std::vector<device::ResizeJob> ResizeLauncher::resize_jobs(std::span<const Task> tasks, Launch& launch,
                                                           Strips& strips) const {
    const auto& [chain, config] = kernel();
    const int channels_per_job =
        std::min(grid_.in_channel_groups ? config.channels : max_channels, chain.source_channels);
    const Size widest =
        std::ranges::max(tasks, {}, [](const Task& task) { return task.input.width; }).whole_input();
    std::int64_t rows = 0;
    for (const Task& task : tasks)
        rows += task.output.height * divide_up(chain.source_channels, channels_per_job);
    strips.rows = resize_strip_rows(grid_.split, {widest.width, rows}, gpu().limits());
    const std::int64_t strip_rows = divide_up(rows, strips.rows);
    strips.cooperative = strip_widths(widest, /*nearest=*/false, strip_rows).prefers_cooperation;
    if (strips.cooperative && grid_.split.back.footprint().rows == 0)
        strips.rows = device::CooperativeMemory::rows;

    std::vector<device::ResizeJob> jobs;
    const int filtered = chain.source_channels - (grid_.in_channel_groups ? grid_.split.nearest_channels : 0);
    for (const Interval channels : {Interval{0, filtered}, Interval{filtered, chain.source_channels}}) {
        device::ResizeJob job{};
        for (const Task& task : channels.size() > 0 ? tasks : std::span<const Task>()) {
            if (task.whole_input() != Size{job.width, job.height})
                set_taps(job, task.whole_input(), channels.begin > 0, strip_rows, launch, strips);
            const int top = device::resize_top(static_cast<int>(task.first_row),
                                               static_cast<int>(grid_.split.back.footprint().rows));
            const std::int64_t down =
                divide_up(task.first_row + task.output.height - top,
                          strips.rows * (strips.cooperative ? 1 : config.threads / warp_size));
            const std::int64_t across = divide_up(task.output.width, TapGroup::results * job.strip_groups);
            for (std::int64_t channel = channels.begin; channel < channels.end; channel += channels_per_job) {
                // The last group of channels overlaps the previous one, and writes the same bytes there.
                const std::int64_t first = std::min(channel, channels.end - channels_per_job);
                static_cast<device::FrameJob&>(job) = frame_job_of(chain, task, across);
                job.source.planes[0].data += first * size_of(chain.source_type);
                job.target.planes[0].data += first * size_of(chain.target_type);
                job.first_tile = add_tiles(launch, across * down);
                jobs.push_back(job);
            }
        }
    }
    return jobs;
}

void ResizeLauncher::set_taps(device::ResizeJob& job, Size input, bool nearest, std::int64_t strip_rows,
                              Launch& launch, Strips& strips) const {
    const AxisMaps maps = maps_of(kernel().chain, input, nearest);
    if (grid_.split.nearest_channels > 0 && !grid_.in_channel_groups) {
        const AxisMaps picks = maps_of(kernel().chain, input, /*nearest=*/true);
        job.nearest_columns = source_table(gpu(), picks.across, launch);
        job.nearest_lines = source_table(gpu(), picks.down, launch);
    }
    const auto columns = gpu().tables().get(
        strips.cooperative ? TableKind::cooperative_columns : TableKind::resize_columns, maps.across);
    const auto lines = gpu().tables().get(
        strips.cooperative ? TableKind::cooperative_lines : TableKind::resize_lines, maps.down);
    launch.uploads.insert(launch.uploads.end(), {columns, lines});
    job.columns = reinterpret_cast<const int*>(columns->data());
    job.lines = reinterpret_cast<const TapGroup*>(lines->data());
    job.sources = columns->sources;
    job.result_height = static_cast<int>(maps.down.back().to);
    job.long_sums = std::ranges::any_of(maps.across, &AxisMap::has_long_sums) ||
                    std::ranges::any_of(maps.down, &AxisMap::has_long_sums);
    const StripWidths widths = strip_widths(input, nearest, strip_rows);
    const StripWidth& width = strips.cooperative ? widths.cooperating : widths.alone;
    job.strip_groups = width.groups;
    strips.chunks = std::max(strips.chunks, width.chunks);
    strips.capability = std::max(strips.capability,
                                 job.long_sums != 0 ? device::ResizeCapability::long_sums : width.capability);
}

StripWidths ResizeLauncher::strip_widths(Size input, bool nearest, std::int64_t strip_rows) const {
    return *strip_widths_.get({input.width, input.height, strip_rows, nearest ? 1 : 0}, [&] {
        const AxisMaps maps = maps_of(kernel().chain, input, nearest);
        const auto columns = gpu().tables().get(TableKind::resize_columns, maps.across);
        return std::pair(std::make_shared<const StripWidths>(resize_strip_widths(
                             kernel(), grid_.split, *columns, maps.down, strip_rows, gpu().limits())),
                         sizeof(StripWidths));
    });
}

}  // namespace

std::unique_ptr<const Launcher> make_launcher(Gpu& gpu, FusedKernel kernel, ResizeGrid grid) {
    return std::make_unique<const ResizeLauncher>(gpu, std::move(kernel), std::move(grid));
}

}  // namespace pixweld::cuda
