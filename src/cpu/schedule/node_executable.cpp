#include "cpu/schedule/node_executable.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/float_environment.hpp"
#include "core/numbers.hpp"
#include "core/stopwatch.hpp"
#include "cpu/schedule/node_pipeline.hpp"
#include "platform/thread_pool.hpp"

namespace pixweld::cpu {
namespace {

/// Nodes are fused into one pipeline as long as none computes its pixels more often than this on average.
constexpr double max_recomputation = 2;

/// The bands between more nodes than this would not fit in cache together.
constexpr std::size_t max_fused_nodes = 8;

Size tile_size(const Tile& tile) { return {tile.columns.size(), tile.rows.size()}; }

double pixels_in(const Tile& tile) {
    return static_cast<double>(tile.columns.size()) * static_cast<double>(tile.rows.size());
}

std::vector<BoundNode> bind_nodes(const Nodes& nodes, Size size) {
    std::vector<BoundNode> bound;
    bound.reserve(nodes.size());
    for (const auto& node : nodes)
        size = bound.emplace_back(BoundNode{node.get(), node->geometry_for(size)}).geometry.output;
    return bound;
}

/// The region of each node's input that `result` needs, followed by `result` itself.
std::vector<Tile> regions_for(std::span<const BoundNode> nodes, const Tile& result) {
    std::vector<Tile> regions(nodes.size() + 1, result);
    for (std::size_t n = nodes.size(); n-- > 0;)
        regions[n] = nodes[n].node->required_input(nodes[n].geometry, regions[n + 1]);
    return regions;
}

/// Consecutive nodes and the regions that they work on: node n reads `regions[n]` and writes `regions[n +
/// 1]`.
struct NodeRange {
    std::span<const BoundNode> nodes;
    std::span<const Tile> regions;

    const Tile& result() const { return regions.back(); }

    NodeRange first(std::size_t count) const { return {nodes.first(count), regions.first(count + 1)}; }
    NodeRange last(std::size_t count) const { return {nodes.last(count), regions.last(count + 1)}; }

    /// The layout of a buffer for the result.
    TileLayout buffer_layout() const { return {nodes.back().node->target, result()}; }

    /// Estimated instructions, as in OpChain::cost.
    double work() const {
        double sum = 0;
        for (std::size_t n = nodes.size(); n-- > 0;)
            sum += nodes[n].node->cost * std::max(pixels_in(regions[n + 1]), pixels_in(regions[n]));
        return sum;
    }
};

/// Divides the result of `range` into tiles for `threads` threads.
Tiling tiling_of(const NodeRange& range, int threads, bool whole_rows = false) {
    const BoundNode& last = range.nodes.back();
    const std::int64_t width = range.result().columns.size();
    const std::int64_t strip_width =
        whole_rows ? width
                   : even_strip_width(last, width, arrangement_of(last.node->target).column_multiple());
    const double row_work = range.work() / pixels_in(range.result()) * static_cast<double>(strip_width);
    const auto min_rows = static_cast<double>(last.geometry.min_rows);
    return {range.result(),
            strip_width,
            {.row_work = row_work,
             .efficient_rows = min_rows,
             .min_rows = min_rows / 8,
             .multiple = last.geometry.row_multiple},
            threads};
}

/// How many of the last nodes of `range` to fuse. It follows a typical tile in the middle of the image back
/// through the nodes, until the halos make one of them recompute too much.
std::size_t fusable_count(const NodeRange& range, int threads) {
    const std::size_t limit = std::min(range.nodes.size(), max_fused_nodes);
    if (limit == 1) return 1;
    Size size = tiling_of(range.last(limit), threads).typical_size();
    double recomputation = 1;
    for (std::size_t count = 0; count < limit; ++count) {
        const std::size_t index = range.nodes.size() - 1 - count;
        const BoundNode& bound = range.nodes[index];
        const Tile& all = range.regions[index + 1];
        if (count > 0) {
            size.height = std::min(size.height, pipelined_rows(bound, size.width));
            size.width = std::min(size.width, even_strip_width(bound, size.width));
        }
        const auto middle = [](Interval whole, std::int64_t part) {
            const std::int64_t begin = whole.begin + std::max<std::int64_t>(whole.size() - part, 0) / 2;
            return Interval{begin, std::min(begin + part, whole.end)};
        };
        const Tile tile{middle(all.columns, size.width), middle(all.rows, size.height)};
        const Tile sources = bound.node->required_input(bound.geometry, tile);
        const double growth = std::max(
            pixels_in(sources) / pixels_in(range.regions[index]) * pixels_in(all) / pixels_in(tile), 1.0);
        if (count > 0 && recomputation * (bound.node->computes_halo() ? growth : 1) > max_recomputation)
            return count;
        recomputation *= growth;
        size = {std::min(sources.columns.size(), bound.geometry.read_width), sources.rows.size()};
    }
    return limit;
}

/// Splits `range` into groups of fused nodes, in order. A buffer lies between each group and the next.
std::vector<NodeRange> fused_groups(NodeRange range, int threads) {
    std::vector<NodeRange> groups;
    while (!range.nodes.empty()) {
        const std::size_t count = fusable_count(range, threads);
        groups.push_back(range.last(count));
        range = range.first(range.nodes.size() - count);
    }
    std::ranges::reverse(groups);
    return groups;
}

/// The regions for the upper and the lower half of the result, if computing them separately is worthwhile:
/// the buffers between `groups` are too large, and the halves overlap little. Otherwise there are none.
std::vector<std::vector<Tile>> halves_of(const NodeRange& range, std::span<const NodeRange> groups) {
    const auto needs_large_buffer = [](const NodeRange& group) {
        return group.buffer_layout().size_in_bytes() > max_intermediate_bytes;
    };
    const auto [columns, rows] = range.result();
    const std::int64_t middle = rows.begin + round_up(rows.size() / 2, batch_rows);
    if (std::ranges::none_of(groups.first(groups.size() - 1), needs_large_buffer) || middle <= rows.begin ||
        middle >= rows.end) {
        return {};
    }
    std::vector<std::vector<Tile>> halves = {regions_for(range.nodes, {columns, {rows.begin, middle}}),
                                             regions_for(range.nodes, {columns, {middle, rows.end}})};
    const double work = NodeRange{range.nodes, halves[0]}.work() + NodeRange{range.nodes, halves[1]}.work();
    constexpr double max_work_ratio = 1.15;
    if (work < max_work_ratio * range.work()) return halves;
    return {};
}

/// A group of fused nodes between two images in memory, divided into tiles that any thread may run.
struct TiledGroup {
    std::span<const BoundNode> nodes;
    Patch<const void> source;
    Patch<void> target;
    Tiling tiling;
    bool in_place = false;

    void run(std::size_t tile) const {
        const DefaultFloatEnvironment environment;
        StoredInput input(source, nodes.front().geometry.input);
        if (in_place) input.always_copy_planes();
        Output output(target);
        run_nodes(nodes, input, output, tiling[tile]);
    }
};

/// Computes the result of `range` group by group. The images between the groups alternate between `buffers`.
void run_groups(const NodeRange& range, Patch<const void> source, const Patch<void>& target, int threads,
                std::array<Buffer, 2>& buffers) {
    const std::vector<NodeRange> groups = fused_groups(range, threads);
    if (const auto halves = halves_of(range, groups); !halves.empty()) {
        for (const std::vector<Tile>& half : halves)
            run_groups({range.nodes, half}, source, target, threads, buffers);
        return;
    }
    for (std::size_t n = 0; n < groups.size(); ++n) {
        TiledGroup tiled{groups[n].nodes, source, target, tiling_of(groups[n], threads)};
        if (n + 1 < groups.size()) {
            const TileLayout layout = groups[n].buffer_layout();
            tiled.target = layout.at(buffers[n % 2].reserve(layout.size_in_bytes()));
        }
        platform::parallel_for(tiled.tiling.size(), threads, [&](std::size_t tile) { tiled.run(tile); });
        source = tiled.target.for_reading();
    }
}

/// One summary for each node, grouped as run_groups would. Where that works in parts, the first part is taken
/// as typical. The sizes in the summaries are left to the caller.
std::vector<NodeSummary> summaries_of(const NodeRange& range, int threads) {
    const std::vector<NodeRange> groups = fused_groups(range, threads);
    if (const auto halves = halves_of(range, groups); !halves.empty())
        return summaries_of({range.nodes, halves.front()}, threads);
    std::vector<NodeSummary> summaries;
    for (const NodeRange& group : groups) {
        for (const BoundNode& bound : group.nodes) {
            summaries.push_back({.engine = bound.node->name(),
                                 .chain = &bound.node->chain(),
                                 .operations = bound.node->describe(),
                                 .source = summaries.empty() ? Storage::task : summaries.back().target,
                                 .target = Storage::cache});
        }
        summaries.back().target = Storage::buffer;
        summaries.back().strip_width = tiling_of(group, threads).typical_size().width;
    }
    summaries.back().target = Storage::task;
    return summaries;
}

class NodeExecutable final : public CpuExecutable {
public:
    NodeExecutable(const OpChain& chain, const Routines& routines) : nodes_(nodes_of(chain, routines)) {
        if (const Packing* packing = chain.source_arrangement.packing) unpacker_.emplace(*packing, routines);
        if (const Packing* packing = chain.target_arrangement.packing) packer_.emplace(*packing, routines);
    }

    void run(std::span<const Task> tasks, const RunOptions& options) const override {
        const Stopwatch stopwatch;
        const int threads = platform::thread_count(options.threads);
        std::vector<BoundTask> all(tasks.size());
        // Bind in parallel: in a batch of many sizes, computing the taps is a good part of the work.
        platform::parallel_for(tasks.size(), threads, [&](std::size_t n) { all[n] = bind_task(tasks[n]); });
        double work = 0;
        for (const BoundTask& task : all) work += task.range().work();

        // A large task that needs buffers runs at once, on all threads. Everything else goes into one list of
        // pieces: the tiles of the tasks that are a single group, and each small task with buffers as a
        // whole.
        std::vector<std::size_t> first_pieces = {0};
        for (BoundTask& task : all) {
            const auto share =
                std::min(static_cast<int>(std::ceil(threads * (task.range().work() / work))), threads);
            task.group = as_single_group(task, share);
            if (!task.group && share > 1) run_with_buffers(task, threads);
            first_pieces.push_back(first_pieces.back() + (task.group  ? task.group->tiling.size()
                                                          : share > 1 ? 0
                                                                      : 1));
        }
        platform::parallel_for(first_pieces.back(), threads, [&](std::size_t piece) {
            const auto first = std::ranges::upper_bound(first_pieces, piece) - 1;
            const BoundTask& task = all[first - first_pieces.begin()];
            task.group ? task.group->run(piece - *first) : run_with_buffers(task, 1);
        });
        if (options.timing != nullptr) options.timing->compute += stopwatch.milliseconds();
    }

    std::vector<NodeSummary> summaries(Size size, int threads) const override {
        const std::vector<BoundNode> nodes = bind_nodes(nodes_, size);
        const Size result = nodes.back().geometry.output;
        const std::vector<Tile> regions = regions_for(nodes, {{0, result.width}, {0, result.height}});
        std::vector<NodeSummary> all = summaries_of({nodes, regions}, threads);
        for (std::size_t n = 0; n < all.size(); ++n) {
            all[n].input = tile_size(regions[n]);
            all[n].output = tile_size(regions[n + 1]);
        }
        return all;
    }

private:
    /// A task, with the nodes bound to its image size.
    struct BoundTask {
        std::vector<BoundNode> nodes;
        std::vector<Tile> regions = {};
        Patch<const void> source;
        Patch<void> target;
        bool in_place = false;    ///< Whether each row of the output lies on the same row of the input.
        bool overwrites = false;  ///< Whether the output shares memory with the input, in place or not.
        std::optional<TiledGroup> group = {};  ///< Set if the task runs as one group, with no buffer.

        NodeRange range() const { return {nodes, regions}; }
    };

    BoundTask bind_task(const Task& task) const {
        BoundTask bound{.nodes = bind_nodes(nodes_, task.whole_input()),
                        .source = {task.input, 0, task.rows_above, unpacker_ ? &*unpacker_ : nullptr},
                        .target = {task.output, 0, task.first_row, packer_ ? &*packer_ : nullptr}};
        for (BoundNode& each : bound.nodes) each.node->load_taps(each.geometry);
        bound.regions = regions_for(
            bound.nodes, {{0, task.output.width}, {task.first_row, task.first_row + task.output.height}});
        const std::int64_t row = task.first_row - task.rows_above;
        bound.in_place = row >= 0 && row < task.input.height && task.output.data == row_of(task.input, row);
        bound.overwrites = bound.in_place || task.output.data == task.input.data;
        return bound;
    }

    /// The task as one group, unless it needs a buffer between two nodes or a copy of its input.
    static std::optional<TiledGroup> as_single_group(const BoundTask& task, int threads) {
        if (task.overwrites &&
            !(task.in_place && task.nodes.size() == 1 && task.nodes[0].node->runs_in_place()))
            return {};
        if (fusable_count(task.range(), threads) < task.nodes.size()) return {};
        return TiledGroup{task.nodes, task.source, task.target,
                          tiling_of(task.range(), threads, task.in_place), task.in_place};
    }

    /// Runs the task group by group, from a copy of its input if the output would overwrite that.
    static void run_with_buffers(const BoundTask& task, int threads) {
        Patch<const void> source = task.source;
        Buffer copy;
        if (task.overwrites) {
            const View contiguous =
                contiguous_like(source.view, copy.reserve(contiguous_size(source.view)), Memory::host);
            copy_rows(source.view, contiguous);
            source.view = contiguous;
        }
        std::array<Buffer, 2> buffers;
        run_groups(task.range(), source, task.target, threads, buffers);
    }

    Nodes nodes_;
    std::optional<Packer> unpacker_;
    std::optional<Packer> packer_;
};

}  // namespace

std::unique_ptr<CpuExecutable> prepare_nodes(const OpChain& chain, const Routines& routines) {
    return std::make_unique<NodeExecutable>(chain, routines);
}

}  // namespace pixweld::cpu
