#include "cuda/frame_launcher.hpp"

#include <algorithm>

#include "core/numbers.hpp"
#include "cuda/jobs.hpp"
#include "cuda/tables.hpp"
#include "pixweld/device/formats/bytes.hpp"

namespace pixweld::cuda {
namespace {

using device::TapGroup;
using device::warp_size;

/// With row 0 where it would be if the view had the `above` rows too.
device::Frame frame_of(const ConstView& view, std::int64_t above = 0) {
    device::Frame frame{};
    for (int n = 0; n < std::min(plane_count(view.format), 3); ++n) {
        frame.planes[n] = surface_of(plane_of(view, n));
        const CUdeviceptr first = device_pointer(frame.planes[n].data);
        frame.planes[n].data =
            std::bit_cast<device::Byte*>(first - plane_rows(view.format, n, above) * frame.planes[n].pitch);
    }
    return frame;
}

/// With the pixels that a row's padding would hold.
std::int64_t padded_width(const ConstView& view) {
    const Packing* packing = view.format.packing;
    if (packing == nullptr || packing->row_alignment == 1) return view.width;
    return divide_up<std::int64_t>(row_size(view), packing->group_size(0)) * packing->group;
}

}  // namespace

FrameLauncher::FrameLauncher(Gpu& gpu, Part part)
    : gpu_(gpu),
      part_(std::move(part)),
      legs_(part_.layout.engine == Engine::gather ? Legs{} : legs_of(part_.kernel).value()),
      constants_(generate_constants(legs_)) {}

Launch FrameLauncher::plan(std::span<const Task> tasks) const {
    FrameVariant variant;
    Launch launch = lay_out(tasks, variant);
    std::atomic<CUfunction>& function = made_for(variant).function;
    if (function == nullptr) function = gpu_.function(generate_source(engine(variant)));
    launch.function = function;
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
    return made_.at(4 * kind + (variant.source_aligned ? 2 : 0) + (variant.target_aligned ? 1 : 0));
}

Launch FrameLauncher::lay_out(std::span<const Task> tasks, FrameVariant& variant) const {
    const auto& [kernel, layout] = part_;
    Launch launch{.threads = static_cast<unsigned>(layout.threads)};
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
    if (layout.engine == Engine::gather) {
        add(gather_jobs(tasks, launch));
    } else if (layout.engine == Engine::frame) {
        add(frame_jobs(tasks, launch, strips));
    } else {
        add(resize_jobs(tasks, launch, strips));
    }
    if (layout.engine != Engine::gather && channels_at_once(part_) == max_channels) {
        variant.source_aligned =
            std::ranges::all_of(tasks, [this](const Task& task) { return is_aligned(task.input); });
        variant.target_aligned =
            std::ranges::all_of(tasks, [this](const Task& task) { return is_aligned(task.output); });
    }
    variant.reach = strips.reach;
    launch.shared_bytes =
        static_cast<unsigned>(sizeof(float) * frame_shared_floats(kernel, layout, strips.chunks));
    sizes = {strips.rows, warp_shared_floats(layout, strips.chunks)};
    launch.arguments.add(sizes);
    launch.arguments.align();
    launch.arguments.add_bytes(constants);
    return launch;
}

bool FrameLauncher::is_aligned(const ConstView& view) const {
    const int widening = part_.kernel.widening;
    const int pixels = part_.layout.width;
    int plane = 0;
    for (const int size : run_sizes(view.format, widening, pixels)) {
        const ConstView rows = plane_of(view, plane++);
        if ((device_pointer(rows.data) | rows.pitch) % device::access_width(size) != 0) return false;
    }
    return view.width * widening % pixels == 0 && padded_width(view) == view.width;
}

/// Its first tile is still to be set.
device::FrameJob FrameLauncher::job_of(const Task& task, std::int64_t across) const {
    const Kernel& kernel = part_.kernel;
    const Size input = task.whole_input();
    check_extent(std::max(input.width, task.output.width) * kernel.widening * kernel.widest_pixel(),
                 std::max(input.height, kernel.size_after(input).height));
    return {.source = frame_of(task.input, task.rows_above),
            .target = frame_of(task.output),
            .width = static_cast<int>(input.width * kernel.widening),
            .height = static_cast<int>(input.height),
            .top = static_cast<int>(task.rows_above),
            .bottom = static_cast<int>(task.rows_above + task.input.height),
            .first_row = static_cast<int>(task.first_row),
            .rows = static_cast<int>(task.output.height),
            .across = static_cast<Word>(across),
            .reciprocal = static_cast<Word>(~Word{} / across),
            .result_width = static_cast<int>(task.output.width)};
}

std::vector<device::FrameJob> FrameLauncher::frame_jobs(std::span<const Task> tasks, Launch& launch,
                                                        Strips& strips) const {
    const Layout& layout = part_.layout;
    std::vector<device::FrameJob> jobs;
    std::int64_t all_rows = 0;
    for (const Task& task : tasks) {
        jobs.push_back(job_of(task, divide_up(padded_width(task.output) * part_.kernel.widening,
                                              strip_width(legs_.front, layout))));
        all_rows += jobs.back().across * task.output.height;
    }
    // Rows that share chroma stay in one strip.
    strips.rows = round_up(values::strip_height(all_rows, layout.rows, gpu_.machine().multiprocessors), 2);
    for (device::FrameJob& job : jobs) {
        const std::int64_t count = std::int64_t{job.across} * divide_up(job.rows, strips.rows);
        if (count > max_extent) throw DeviceError("the image is too large for one launch");
        job.first_tile = add_tiles(launch, divide_up(count, layout.threads / warp_size));
    }
    return jobs;
}

std::vector<device::ResizeJob> FrameLauncher::resize_jobs(std::span<const Task> tasks, Launch& launch,
                                                          Strips& strips) const {
    const auto& [kernel, layout] = part_;
    const int taken = std::min(channels_at_once(part_), kernel.source_channels);
    Size all;  // The widest image, and the rows of all.
    for (const Task& task : tasks)
        all = {std::max(all.width, task.input.width),
               all.height + task.output.height * divide_up(kernel.source_channels, taken)};
    strips.rows = resize_strip_rows(legs_, all, gpu_.machine());

    std::vector<device::ResizeJob> jobs;
    const int filtered = kernel.source_channels - legs_.picked;
    for (const Interval channels : {Interval{0, filtered}, Interval{filtered, kernel.source_channels}}) {
        device::ResizeJob job{};
        for (const Task& task : channels.size() > 0 ? tasks : std::span<const Task>()) {
            if (task.whole_input() != Size{job.width, job.height})
                set_taps(job, task.whole_input(), channels.begin > 0, divide_up(all.height, strips.rows),
                         launch, strips);
            const int top = device::resize_top(static_cast<int>(task.first_row),
                                               static_cast<int>(legs_.back.footprint().rows));
            const std::int64_t down = divide_up(task.first_row + task.output.height - top,
                                                strips.rows * layout.threads / warp_size);
            const std::int64_t across = divide_up(task.output.width, TapGroup::results * job.strip_groups);
            for (std::int64_t channel = channels.begin; channel < channels.end; channel += taken) {
                // The last group of channels overlaps the one before, and writes the same bytes there.
                const std::int64_t first = std::min(channel, channels.end - taken);
                static_cast<device::FrameJob&>(job) = job_of(task, across);
                job.source.planes[0].data += first * size_of(kernel.source_type);
                job.target.planes[0].data += first * size_of(kernel.target_type);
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
    AxisMaps maps = axis_maps(part_.kernel, input);
    for (std::vector<AxisMap>* axis : {&maps.across, &maps.down}) {
        for (AxisMap& map : *axis) map.filter = nearest ? ResizeFilter::nearest : map.filter;
    }
    const auto columns = table_for(gpu_, TableKind::resize_columns, maps.across);
    const auto lines = table_for(gpu_, TableKind::resize_lines, maps.down);
    launch.tables.insert(launch.tables.end(), {columns, lines});
    job.columns = reinterpret_cast<const int*>(columns->data);
    job.lines = reinterpret_cast<const TapGroup*>(lines->data);
    job.sources = columns->sources;
    job.result_height = static_cast<int>(maps.down.back().to);
    job.long_sums = std::ranges::any_of(maps.across, &AxisMap::has_long_sums) ||
                    std::ranges::any_of(maps.down, &AxisMap::has_long_sums);
    const StripWidth width =
        *strip_widths_.get({input.width, input.height, strip_rows, nearest ? 1 : 0}, [&] {
            return std::pair(
                std::make_shared<const StripWidth>(resize_strip_width(legs_, part_.layout.rounds, *columns,
                                                                      maps.down, strip_rows, gpu_.machine())),
                sizeof(StripWidth));
        });
    job.strip_groups = width.groups;
    strips.chunks = std::max(strips.chunks, width.chunks);
    strips.reach = std::max(strips.reach, job.long_sums != 0 ? device::Reach::long_sums : width.reach);
}

std::vector<device::GatherJob> FrameLauncher::gather_jobs(std::span<const Task> tasks, Launch& launch) const {
    std::vector<device::GatherJob> jobs;
    for (const Task& task : tasks) {
        const std::int64_t across =
            divide_up(task.output.width * part_.kernel.source_channels, device::sample_threads);
        device::GatherJob& job = jobs.emplace_back(device::GatherJob{job_of(task, across)});
        const AxisMaps maps = axis_maps(part_.kernel, task.whole_input());
        const auto columns = table_for(gpu_, TableKind::gather, maps.across);
        const auto lines = table_for(gpu_, TableKind::gather, maps.down);
        launch.tables.insert(launch.tables.end(), {columns, lines});
        job.columns = reinterpret_cast<const int*>(columns->data);
        job.lines = reinterpret_cast<const int*>(lines->data);
        job.first_tile = add_tiles(launch, across * divide_up(task.output.height, device::gather_rows));
    }
    return jobs;
}

}  // namespace pixweld::cuda
