#include "cpu/schedule/node_executable.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/float_environment.hpp"
#include "core/numbers.hpp"
#include "core/stopwatch.hpp"
#include "cpu/backend.hpp"
#include "cpu/schedule/node_pipeline.hpp"
#include "platform/thread_pool.hpp"

namespace pixweld::cpu {
namespace {

/// Laps run together while none does its work more often than this, and while their bands fit a cache.
constexpr double most_repetition = 2;
constexpr std::size_t most_laps_together = 8;

/// A larger image between two laps is made in parts, if those need little of each other.
constexpr std::size_t largest_stop_bytes = 32 << 20;

double pixels_in(const Tile& tile) {
    return static_cast<double>(tile.columns.size()) * static_cast<double>(tile.rows.size());
}

/// What each lap must make for the last to make `wanted`.
std::vector<Tile> needs_of(std::span<const BoundNode> laps, const Tile& wanted) {
    std::vector<Tile> needs(laps.size(), wanted);
    for (std::size_t n = laps.size() - 1; n > 0; --n)
        needs[n - 1] = laps[n].node->sources_of(laps[n].geometry, needs[n]);
    return needs;
}

/// In instructions, as OpChain::cost.
double work_of(std::span<const BoundNode> laps, Tile tile) {
    double work = 0;
    for (auto lap = laps.rbegin(); lap != laps.rend(); ++lap) {
        const Tile sources = lap->node->sources_of(lap->geometry, tile);
        work += lap->node->cost * std::max(pixels_in(tile), pixels_in(sources));
        tile = sources;
    }
    return work;
}

/// How `wanted` of the last lap's result is shared out among so many threads.
Tiling tiling_of(std::span<const BoundNode> laps, const Tile& wanted, int threads, bool whole_rows = false) {
    const BoundNode& last = laps.back();
    const std::int64_t width = wanted.columns.size();
    const std::int64_t strip_width =
        whole_rows ? width
                   : even_strip_width(last, width, arrangement_of(last.node->target).column_multiple());
    const double row_work = work_of(laps, wanted) / pixels_in(wanted) * static_cast<double>(strip_width);
    const auto least_rows = static_cast<double>(last.geometry.least_rows);
    return {wanted,
            strip_width,
            {.row_work = row_work,
             .thrifty_rows = least_rows,
             .least_rows = least_rows / 8,
             .multiple = last.geometry.row_multiple},
            threads};
}

/// How many of the last laps should run together, judged by a tile in the middle.
std::size_t laps_together(std::span<const BoundNode> laps, std::span<const Tile> needs, int threads) {
    const std::size_t most = std::min(laps.size(), most_laps_together);
    if (most == 1) return 1;
    Size size = tiling_of(laps.last(most), needs.back(), threads).usual_size();
    double repetition = 1;
    for (std::size_t count = 0; count < most; ++count) {
        const BoundNode& lap = laps[laps.size() - 1 - count];
        const Tile& all = needs[needs.size() - 1 - count];
        if (count > 0) {
            size.height = std::min(size.height, relayed_rows(lap, size.width));
            size.width = std::min(size.width, even_strip_width(lap, size.width));
        }
        const auto middle = [](Interval whole, std::int64_t part) {
            const std::int64_t begin = whole.begin + std::max<std::int64_t>(whole.size() - part, 0) / 2;
            return Interval{begin, std::min(begin + part, whole.end)};
        };
        const Tile tile{middle(all.columns, size.width), middle(all.rows, size.height)};
        const Tile sources = lap.node->sources_of(lap.geometry, tile);
        const double growth =
            std::max(pixels_in(sources) / pixels_in(lap.node->sources_of(lap.geometry, all)) *
                         pixels_in(all) / pixels_in(tile),
                     1.0);
        if (count > 0 && repetition * (lap.node->computes_halo() ? growth : 1) > most_repetition)
            return count;
        repetition *= growth;
        size = {std::min(sources.columns.size(), lap.geometry.read_width), sources.rows.size()};
    }
    return most;
}

/// Laps that run together, from one image in memory to another.
struct Stretch {
    std::span<const BoundNode> laps;
    Patch<const void> source;
    Patch<void> target;
    Tiling tiling;
    bool in_place = false;

    void run(std::size_t tile) const {
        const DefaultFloatEnvironment environment;
        StoredInput input(source, laps.front().geometry.input);
        if (in_place) input.keep_apart();
        Output output(target);
        run_laps(laps, input, output, tiling[tile]);
    }
};

/// Where laps that run together end, and what the last of them makes.
struct BufferPoint {
    std::size_t end;
    Tile tile;
};

std::vector<BufferPoint> halts_for(std::span<const BoundNode> laps, const Tile& wanted, int threads) {
    const std::vector<Tile> needs = needs_of(laps, wanted);
    std::vector<BufferPoint> halts;
    for (std::size_t end = laps.size(); end > 0;
         end -= laps_together(laps.first(end), std::span(needs).first(end), threads)) {
        halts.push_back({end, needs[end - 1]});
    }
    std::ranges::reverse(halts);
    return halts;
}

/// Of the images between the laps.
std::size_t largest_stop(std::span<const BoundNode> laps, const std::vector<BufferPoint>& halts) {
    std::size_t largest = 0;
    for (const BufferPoint& halt : std::span(halts).first(halts.size() - 1))
        largest = std::max(largest, Band(laps[halt.end - 1].node->target, halt.tile).size_in_bytes());
    return largest;
}

/// Makes `wanted` of the result, with images in `buffers` wherever the laps do not run together.
void run_with_halts(std::span<const BoundNode> laps, Patch<const void> source, const Patch<void>& target,
                    const Tile& wanted, int threads, std::array<Buffer, 2>& buffers) {
    const std::vector<BufferPoint> halts = halts_for(laps, wanted, threads);
    const std::int64_t middle = wanted.rows.begin + round_up(wanted.rows.size() / 2, batch_rows);
    if (largest_stop(laps, halts) > largest_stop_bytes && middle > wanted.rows.begin &&
        middle < wanted.rows.end) {
        const std::array<Tile, 2> halves = {
            {{wanted.columns, {wanted.rows.begin, middle}}, {wanted.columns, {middle, wanted.rows.end}}}};
        if (work_of(laps, halves[0]) + work_of(laps, halves[1]) < 1.15 * work_of(laps, wanted)) {
            for (const Tile& half : halves) run_with_halts(laps, source, target, half, threads, buffers);
            return;
        }
    }
    for (std::size_t n = 0, begin = 0; n < halts.size(); begin = halts[n++].end) {
        const std::span<const BoundNode> together = laps.subspan(begin, halts[n].end - begin);
        Stretch stretch{together, source, target, tiling_of(together, halts[n].tile, threads)};
        if (n + 1 < halts.size()) {
            const Band band(together.back().node->target, halts[n].tile);
            stretch.target = band.at(buffers[n % 2].reserve(band.size_in_bytes()));
        }
        platform::parallel_for(stretch.tiling.size(), threads, [&](std::size_t tile) { stretch.run(tile); });
        source = stretch.target.for_reading();
    }
}

class LegExecutable final : public Executable {
public:
    LegExecutable(const OpChain& chain, const Routines& routines) : legs_(nodes_of(chain, routines)) {
        if (const Packing* packing = chain.source_arrangement.packing) unpacker_.emplace(*packing, routines);
        if (const Packing* packing = chain.target_arrangement.packing) packer_.emplace(*packing, routines);
    }

    void run(std::span<const Task> tasks, const RunOptions& options) const override {
        const Stopwatch stopwatch;
        const int threads = platform::thread_count(options.threads);
        std::vector<Errand> errands(tasks.size());
        // The taps of a batch of many sizes are a good part of its work.
        platform::parallel_for(tasks.size(), threads,
                               [&](std::size_t n) { errands[n] = errand_for(tasks[n]); });
        double work = 0;
        for (const Errand& errand : errands) work += errand.work;

        // The threads share all tiles that depend on no other, and tasks that are too small to share out.
        std::vector<std::size_t> first_pieces = {0};
        for (Errand& errand : errands) {
            const auto share = std::min(static_cast<int>(std::ceil(threads * (errand.work / work))), threads);
            errand.stretch = single_stretch(errand, share);
            if (!errand.stretch && share > 1) run_alone(errand, threads);
            first_pieces.push_back(first_pieces.back() + (errand.stretch ? errand.stretch->tiling.size()
                                                          : share > 1    ? 0
                                                                         : 1));
        }
        platform::parallel_for(first_pieces.back(), threads, [&](std::size_t piece) {
            const auto first = std::ranges::upper_bound(first_pieces, piece) - 1;
            const Errand& errand = errands[first - first_pieces.begin()];
            errand.stretch ? errand.stretch->run(piece - *first) : run_alone(errand, 1);
        });
        if (options.timing != nullptr) options.timing->compute += stopwatch.milliseconds();
    }

private:
    /// A task, as the legs see it.
    struct Errand {
        std::vector<BoundNode> laps;
        Patch<const void> source;
        Patch<void> target;
        Tile wanted;
        double work = 0;
        bool in_place = false;  ///< Each row of the output lies on that row of the input.
        bool overwrites = false;
        std::optional<Stretch> stretch;
    };

    Errand errand_for(const Task& task) const {
        Errand errand{
            .source = {task.input, 0, task.rows_above, unpacker_ ? &*unpacker_ : nullptr},
            .target = {task.output, 0, task.first_row, packer_ ? &*packer_ : nullptr},
            .wanted = {{0, task.output.width}, {task.first_row, task.first_row + task.output.height}}};
        Size size = task.whole_input();
        for (const auto& node : legs_)
            size = errand.laps.emplace_back(BoundNode{node.get(), node->geometry_for(size)}).geometry.output;
        errand.work = work_of(errand.laps, errand.wanted);
        const std::int64_t row = task.first_row - task.rows_above;
        errand.in_place = row >= 0 && row < task.input.height && task.output.data == row_of(task.input, row);
        errand.overwrites = errand.in_place || task.output.data == task.input.data;
        return errand;
    }

    static std::optional<Stretch> single_stretch(const Errand& errand, int threads) {
        const std::span<const BoundNode> laps = errand.laps;
        if (errand.overwrites && !(errand.in_place && laps.size() == 1 && laps[0].node->keeps_rows()))
            return {};
        if (laps_together(laps, needs_of(laps, errand.wanted), threads) < laps.size()) return {};
        return Stretch{laps, errand.source, errand.target,
                       tiling_of(laps, errand.wanted, threads, errand.in_place), errand.in_place};
    }

    static void run_alone(const Errand& errand, int threads) {
        Patch<const void> source = errand.source;
        Buffer copy;
        if (errand.overwrites) {
            const View packed =
                packed_like(source.view, copy.reserve(packed_size(source.view)), Memory::host);
            copy_rows(source.view, packed);
            source.view = packed;
        }
        std::array<Buffer, 2> buffers;
        run_with_halts(errand.laps, source, errand.target, errand.wanted, threads, buffers);
    }

    Nodes legs_;
    std::optional<Packer> unpacker_;
    std::optional<Packer> packer_;
};

}  // namespace

std::unique_ptr<Executable> prepare_legs(const OpChain& chain, const Routines& routines) {
    return std::make_unique<LegExecutable>(chain, routines);
}

}  // namespace pixweld::cpu
