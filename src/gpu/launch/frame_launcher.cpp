#include "gpu/launch/frame_launcher.hpp"

#include <algorithm>

#include "core/numbers.hpp"
#include "gpu/launch/jobs.hpp"
#include "gpu/launch/tables.hpp"
#include "pixweld/device/formats/bytes.hpp"

namespace pixweld::cuda {
namespace {

using device::TapGroup;
using device::warp_size;

/// With row 0 where it would be if the view had the `above` rows too.
device::Frame frame_of(const ConstView& view, std::int64_t above = 0) {
    device::Frame frame{};
    for (int n = 0; n < std::min(plane_count(view.format), 3); ++n) {
        const auto [data, pitch] = place_of(view, n);
        const std::int64_t rows = above > 0 ? plane_rows(view.format, n, above) : 0;
        frame.planes[n] = {std::bit_cast<device::Byte*>(device_pointer(data) - rows * pitch), pitch};
    }
    return frame;
}

/// With the pixels that a row's padding would hold.
std::int64_t padded_width(const ConstView& view) {
    const Packing* packing = view.format.packing;
    if (packing == nullptr || packing->row_alignment == 1) return view.width;
    return divide_up<std::int64_t>(row_size(view), packing->group_size(0)) * packing->group;
}

AxisMaps maps_of(const OpChain& chain, Size input, bool nearest) {
    AxisMaps maps = axis_maps(chain, input);
    if (!nearest) return maps;
    for (std::vector<AxisMap>* axis : {&maps.across, &maps.down}) {
        for (AxisMap& map : *axis) map.filter = ResizeFilter::nearest;
    }
    return maps;
}

std::optional<device::TurnedTile> turned_tile(const OpChain& chain) {
    if (!transposes(chain) ||
        !device::TurnedTile::suits(chain.source_channels, plane_count(chain.target_format())))
        return std::nullopt;
    return device::TurnedTile{chain.source_channels, static_cast<int>(size_of(chain.target_type))};
}

int turned_floats(const OpChain& chain) {
    const std::optional<device::TurnedTile> tile = turned_tile(chain);
    return tile ? tile->rows() * tile->stride() : 0;
}

}  // namespace

FrameLauncher::FrameLauncher(Gpu& gpu, FusedKernel part)
    : gpu_(gpu),
      part_(std::move(part)),
      split_(part_.config.engine == Engine::gather ? FrameSplit{} : frame_split_of(part_.chain).value()),
      constants_(generate_constants(split_)),
      source_runs_(run_sizes(part_.chain.source_format(), part_.chain.widening, part_.config.width)),
      target_runs_(run_sizes(part_.chain.target_format(), part_.chain.widening, part_.config.width)) {}

Launch FrameLauncher::plan(std::span<const Task> tasks) const {
    FrameVariant variant;
    Launch launch = lay_out(tasks, variant);
    std::atomic<CUfunction>& function = made_for(variant).function;
    if (function == nullptr) function = gpu_.function(generate_source(engine(variant)));
    launch.function = function;
    if (part_.config.engine == Engine::frame) strip_heights_.learn(gpu_, launch, variant.is_aligned());
    return launch;
}

const std::string& FrameLauncher::engine(const FrameVariant& variant) const {
    Made& made = made_for(variant);
    std::call_once(made.named, [&] { made.engine = generate_engine(part_, variant); });
    return made.engine;
}

FrameLauncher::Made& FrameLauncher::made_for(const FrameVariant& variant) const {
    const std::size_t kind =
        3 * static_cast<std::size_t>(variant.storage) + static_cast<std::size_t>(variant.reach);
    return made_.at(8 * kind + (variant.team ? 4 : 0) + (variant.source_aligned ? 2 : 0) +
                    (variant.target_aligned ? 1 : 0));
}

Launch FrameLauncher::lay_out(std::span<const Task> tasks, FrameVariant& variant) const {
    const auto& [chain, config] = part_;
    Launch launch;
    if (config.engine != Engine::gather && !in_groups(part_)) {
        variant.source_aligned = std::ranges::all_of(
            tasks, [this](const Task& task) { return is_aligned(task.input, source_runs_); });
        variant.target_aligned = std::ranges::all_of(
            tasks, [this](const Task& task) { return is_aligned(task.output, target_runs_); });
    }
    Strips strips;
    std::array<int, 3> sizes = {};
    const auto constants = std::as_bytes(std::span(constants_));
    const auto add = [&]<class Job>(const std::vector<Job>& jobs) {
        const std::size_t others = sizeof sizes + Arguments::alignment + constants.size();
        const bool several = jobs.size() > 1 && jobs.size() <= Job::inline_capacity;
        const std::size_t limit =
            Arguments::limit_for(several ? sizeof(device::InlineJobs<Job>) + others : 0);
        variant.storage = add_jobs(launch, jobs, static_cast<std::ptrdiff_t>(limit - others));
    };
    if (config.engine == Engine::gather) {
        add(gather_jobs(tasks, launch));
    } else if (config.engine == Engine::frame) {
        add(frame_jobs(tasks, variant.is_aligned(), launch, strips));
    } else {
        add(resize_jobs(tasks, launch, strips));
    }
    variant.reach = strips.reach;
    variant.team = strips.team;
    launch.threads = static_cast<unsigned>(strips.team ? strips.chunks * warp_size : config.threads);
    const int shared_floats = config.engine == Engine::gather ? turned_floats(chain)
                              : strips.team ? team_shared_floats(chain, config, strips.chunks,
                                                                 strips.reach == device::Reach::long_sums)
                                            : frame_shared_floats(chain, config, strips.chunks);
    launch.shared_bytes = static_cast<unsigned>(sizeof(float) * shared_floats);
    sizes = {strips.rows, warp_shared_floats(config, strips.team ? 0 : strips.chunks)};
    launch.arguments.add(sizes);
    launch.arguments.align();
    launch.arguments.add_bytes(constants);
    return launch;
}

bool FrameLauncher::is_aligned(const ConstView& view, std::span<const int> runs) const {
    for (int plane = 0; plane < std::ssize(runs); ++plane) {
        const auto [data, pitch] = place_of(view, plane);
        if (((device_pointer(data) | pitch) & (device::access_width(runs[plane]) - 1)) != 0) return false;
    }
    return view.width * part_.chain.widening % part_.config.width == 0 && padded_width(view) == view.width;
}

/// Its first tile is still to be set.
device::FrameJob FrameLauncher::job_of(const Task& task, std::int64_t across) const {
    const OpChain& chain = part_.chain;
    const Size input = task.whole_input();
    check_extent(std::max(input.width, task.output.width) * chain.widening * chain.widest_pixel(),
                 std::max(input.height, chain.size_after(input).height));
    return {.source = frame_of(task.input, task.rows_above),
            .target = frame_of(task.output),
            .width = static_cast<int>(input.width * chain.widening),
            .height = static_cast<int>(input.height),
            .top = static_cast<int>(task.rows_above),
            .bottom = static_cast<int>(task.rows_above + task.input.height),
            .first_row = static_cast<int>(task.first_row),
            .rows = static_cast<int>(task.output.height),
            .across = static_cast<Word>(across),
            .reciprocal = static_cast<Word>(~Word{} / across),
            .result_width = static_cast<int>(task.output.width)};
}

std::vector<device::FrameJob> FrameLauncher::frame_jobs(std::span<const Task> tasks, bool aligned,
                                                        Launch& launch, Strips& strips) const {
    const LaunchConfig& config = part_.config;
    std::vector<device::FrameJob> jobs;
    std::int64_t all_rows = 0;
    for (const Task& task : tasks) {
        jobs.push_back(job_of(task, divide_up(padded_width(task.output) * part_.chain.widening,
                                              strip_width(split_.front, config))));
        all_rows += jobs.back().across * task.output.height;
    }
    // Rows that share chroma stay in one strip.
    strips.rows = round_up(strip_heights_.choose(gpu_, config, all_rows, aligned), 2);
    for (device::FrameJob& job : jobs) {
        const std::int64_t count = std::int64_t{job.across} * divide_up(job.rows, strips.rows);
        if (count > max_extent) throw DeviceError("the image is too large for one launch");
        job.first_tile = add_tiles(launch, divide_up(count, config.threads / warp_size));
    }
    return jobs;
}

std::vector<device::ResizeJob> FrameLauncher::resize_jobs(std::span<const Task> tasks, Launch& launch,
                                                          Strips& strips) const {
    const auto& [chain, config] = part_;
    const int taken = std::min(channels_at_once(part_), chain.source_channels);
    const Size widest =
        std::ranges::max(tasks, {}, [](const Task& task) { return task.input.width; }).whole_input();
    std::int64_t rows = 0;
    for (const Task& task : tasks) rows += task.output.height * divide_up(chain.source_channels, taken);
    strips.rows = resize_strip_rows(split_, {widest.width, rows}, gpu_.limits());
    const std::int64_t strip_rows = divide_up(rows, strips.rows);
    strips.team = strip_widths(widest, false, strip_rows).prefers_teams;
    if (strips.team && split_.back.footprint().rows == 0) strips.rows = device::TeamMemory::rows;

    std::vector<device::ResizeJob> jobs;
    const int filtered = chain.source_channels - (in_groups(part_) ? split_.picked : 0);
    for (const Interval channels : {Interval{0, filtered}, Interval{filtered, chain.source_channels}}) {
        device::ResizeJob job{};
        for (const Task& task : channels.size() > 0 ? tasks : std::span<const Task>()) {
            if (task.whole_input() != Size{job.width, job.height})
                set_taps(job, task.whole_input(), channels.begin > 0, strip_rows, launch, strips);
            const int top = device::resize_top(static_cast<int>(task.first_row),
                                               static_cast<int>(split_.back.footprint().rows));
            const std::int64_t down = divide_up(task.first_row + task.output.height - top,
                                                strips.rows * (strips.team ? 1 : config.threads / warp_size));
            const std::int64_t across = divide_up(task.output.width, TapGroup::results * job.strip_groups);
            for (std::int64_t channel = channels.begin; channel < channels.end; channel += taken) {
                // The last group of channels overlaps the one before, and writes the same bytes there.
                const std::int64_t first = std::min(channel, channels.end - taken);
                static_cast<device::FrameJob&>(job) = job_of(task, across);
                job.source.planes[0].data += first * size_of(chain.source_type);
                job.target.planes[0].data += first * size_of(chain.target_type);
                job.first_tile = add_tiles(launch, across * down);
                jobs.push_back(job);
            }
        }
    }
    return jobs;
}

/// Sets all of `job` that follows from the size of its source. The launch has `strip_rows` rows of strips.
void FrameLauncher::set_taps(device::ResizeJob& job, Size input, bool nearest, std::int64_t strip_rows,
                             Launch& launch, Strips& strips) const {
    const AxisMaps maps = maps_of(part_.chain, input, nearest);
    if (split_.picked > 0 && !in_groups(part_)) {
        const AxisMaps picks = maps_of(part_.chain, input, true);
        job.nearest_columns = sources_of(picks.across, launch);
        job.nearest_lines = sources_of(picks.down, launch);
    }
    const auto columns =
        gpu_.tables().get(strips.team ? TableKind::team_columns : TableKind::resize_columns, maps.across);
    const auto lines =
        gpu_.tables().get(strips.team ? TableKind::team_lines : TableKind::resize_lines, maps.down);
    launch.uploads.insert(launch.uploads.end(), {columns, lines});
    job.columns = reinterpret_cast<const int*>(columns->data());
    job.lines = reinterpret_cast<const TapGroup*>(lines->data());
    job.sources = columns->sources;
    job.result_height = static_cast<int>(maps.down.back().to);
    job.long_sums = std::ranges::any_of(maps.across, &AxisMap::has_long_sums) ||
                    std::ranges::any_of(maps.down, &AxisMap::has_long_sums);
    const StripWidths widths = strip_widths(input, nearest, strip_rows);
    const StripWidth& width = strips.team ? widths.in_teams : widths.alone;
    job.strip_groups = width.groups;
    strips.chunks = std::max(strips.chunks, width.chunks);
    strips.reach = std::max(strips.reach, job.long_sums != 0 ? device::Reach::long_sums : width.reach);
}

StripWidths FrameLauncher::strip_widths(Size input, bool nearest, std::int64_t strip_rows) const {
    return *strip_widths_.get({input.width, input.height, strip_rows, nearest ? 1 : 0}, [&] {
        const AxisMaps maps = maps_of(part_.chain, input, nearest);
        const auto columns = gpu_.tables().get(TableKind::resize_columns, maps.across);
        return std::pair(std::make_shared<const StripWidths>(resize_strip_widths(
                             part_, split_, *columns, maps.down, strip_rows, gpu_.limits())),
                         sizeof(StripWidths));
    });
}

const int* FrameLauncher::sources_of(const std::vector<AxisMap>& maps, Launch& launch) const {
    const auto table = gpu_.tables().get(TableKind::gather, maps);
    launch.uploads.push_back(table);
    return reinterpret_cast<const int*>(table->data());
}

std::vector<device::GatherJob> FrameLauncher::gather_jobs(std::span<const Task> tasks, Launch& launch) const {
    const OpChain& chain = part_.chain;
    const std::optional<device::TurnedTile> tile = turned_tile(chain);
    std::vector<device::GatherJob> jobs;
    for (const Task& task : tasks) {
        const std::int64_t across =
            tile ? divide_up(task.output.width, tile->columns())
                 : divide_up(task.output.width * chain.source_channels, device::sample_threads);
        device::GatherJob& job = jobs.emplace_back(device::GatherJob{job_of(task, across)});
        const AxisMaps maps = axis_maps(chain, task.whole_input());
        job.columns = sources_of(maps.across, launch);
        job.lines = sources_of(maps.down, launch);
        job.first_tile = add_tiles(
            launch, across * divide_up(task.output.height, tile ? tile->rows() : device::gather_rows));
    }
    return jobs;
}

}  // namespace pixweld::cuda
