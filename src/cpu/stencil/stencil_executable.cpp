#include "cpu/stencil/stencil_executable.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <vector>

#include "core/buffer.hpp"
#include "core/stopwatch.hpp"
#include "cpu/stencil/sliding_window.hpp"
#include "ir/describe.hpp"
#include "platform/thread_pool.hpp"

namespace pixweld::cpu {
namespace {

bool is_in_place(const Task& task) { return task.output.data == row_of(task.input, task.first_row); }

/// A task divided into tiles. In place, the tiles are whole bands, and the rows that one band needs from
/// another are saved before any band is overwritten.
struct TiledTask {
    TiledTask(const StencilChain& stencils, const Task& whole, int threads)
        : task(whole), tiling(stencils, task.output.width, task.output.height, threads, is_in_place(task)) {
        if (!is_in_place(task) || tiling.size() == 1) return;
        const std::int64_t height = task.input.height;
        std::vector<bool> shared(static_cast<std::size_t>(height));
        for (std::size_t band = 0; band < tiling.size(); ++band) {
            const Interval rows = tiling[band].rows;
            const Interval own{task.first_row + rows.begin, task.first_row + rows.end};
            for (const Interval& part : stencils.footprint.rows_for(own, height).parts) {
                for (std::int64_t y = part.begin; y < part.end; ++y) {
                    if (y < own.begin || y >= own.end) shared[y] = true;
                }
            }
        }
        const auto size = static_cast<std::size_t>(row_size(task.input));
        std::byte* next = saved.reserve(size * std::count(shared.begin(), shared.end(), true));
        for (std::int64_t y = 0; y < height; ++y) {
            input_rows.push_back(shared[y] ? next : row_of(task.input, y));
            if (shared[y]) next = std::copy_n(row_of(task.input, y), size, next);
        }
    }

    Task task;
    Tiling tiling;
    Buffer saved;
    std::vector<const std::byte*> input_rows;
};

void run_chain(const StencilChain& stencils, std::span<const Task> tasks, int threads) {
    const auto pixels_of = [](const Task& task) {
        return static_cast<double>(task.output.width * task.output.height);
    };
    double pixels = 0;
    for (const Task& task : tasks) pixels += pixels_of(task);

    std::vector<TiledTask> tiled_tasks;
    std::vector<std::size_t> first_tiles = {0};
    tiled_tasks.reserve(tasks.size());
    for (const Task& task : tasks) {
        const auto share = static_cast<int>(std::ceil(threads * (pixels_of(task) / pixels)));
        first_tiles.push_back(first_tiles.back() +
                              tiled_tasks.emplace_back(stencils, task, share).tiling.size());
    }
    platform::parallel_for(first_tiles.back(), threads, [&](std::size_t tile) {
        const auto first = std::ranges::upper_bound(first_tiles, tile) - 1;
        const TiledTask& tiled = tiled_tasks[first - first_tiles.begin()];
        run_sliding_window(stencils, tiled.task, tiled.input_rows, tiled.tiling[tile - *first]);
    });
}

/// Runs `chains` one after the other with buffers between them. Each computes only the rows that the later
/// ones need. `rest` is the footprint of all of them.
void run_with_buffers(const std::deque<StencilChain>& chains, Footprint rest, Task task, int threads) {
    std::array<Buffer, 2> buffers;
    for (std::size_t n = 0; n + 1 < chains.size(); ++n) {
        rest.rows -= chains[n].footprint.rows;
        const BandInput needed =
            rest.rows_for({task.first_row, task.first_row + task.output.height}, task.input.height);
        const OpChain& last = chains[n].pointwise.back().chain();
        View between{nullptr,
                     task.input.width,
                     needed.height(),
                     {last.target_type, last.target_channels() * last.widening}};
        between.pitch = row_size(between);
        between.data = buffers[n % 2].reserve(contiguous_size(between));
        const auto [upper, lower] = needed.parts;
        std::vector<Task> parts = {{task.input, rows_of(between, 0, upper.size()), upper.begin}};
        if (lower.size() > 0)
            parts.push_back({task.input, rows_of(between, upper.size(), lower.size()), lower.begin});
        run_chain(chains[n], parts, threads);
        task = {between, task.output, needed.first_row};
    }
    run_chain(chains.back(), {&task, 1}, threads);
}

class StencilExecutable final : public CpuExecutable {
public:
    StencilExecutable(const OpChain& chain, const Routines& routines)
        : stencils_(chain, routines),
          short_chains_(short_chains(chain, routines)),
          restore_{chain.source_type,     chain.target_type, chain.source_channels, {},
                   chain.copied_channels, chain.widening},
          has_copies_(std::ranges::max(chain.copied_channels) >= 0) {}

    void run(std::span<const Task> tasks, const RunOptions& options) const override {
        const Stopwatch stopwatch;
        const int threads = platform::thread_count(options.threads);
        std::vector<Task> batched;
        for (const Task& task : tasks) {
            if (needs_input_copy(task) || should_split(size_of(task.input), threads)) {
                run_alone(task, threads);
            } else {
                batched.push_back(task);
            }
        }
        run_chain(stencils_, batched, threads);
        for (const Task& task : batched) copy_channels(task, threads);
        if (options.timing != nullptr) options.timing->compute += stopwatch.milliseconds();
    }

    std::vector<NodeSummary> summaries(Size size, int threads) const override {
        std::vector<NodeSummary> all;
        const auto add = [&](const StencilChain& part) {
            const Tiling tiling(part, size.width, size.height, threads, /*whole_rows=*/false);
            all.push_back({"sliding window", &part.chain, describe_operations(part.chain), size, size,
                           Storage::buffer, Storage::buffer, tiling.typical_size().width});
        };
        if (should_split(size, threads)) {
            for (const StencilChain& part : short_chains_) add(part);
        } else {
            add(stencils_);
        }
        all.front().source = all.back().target = Storage::task;
        if (has_copies_) {
            all.push_back({"copies the samples that no step changes", &restore_, {}, size, size});
        }
        return all;
    }

private:
    /// Whether the output would overwrite input that is still needed, so that the input must be copied first.
    bool needs_input_copy(const Task& task) const {
        return is_in_place(task) ? has_copies_ : task.output.data == task.input.data;
    }

    /// Whether to run a long chain in parts with buffers between them. If the ring buffers of all threads
    /// would hold about as many pixels as the image, whole intermediate images take no more memory. The parts
    /// recompute less halo, and their ring buffers fit in cache.
    bool should_split(Size input, int threads) const {
        if (short_chains_.empty()) return false;
        const auto ring_pixels =
            static_cast<std::int64_t>(stencils_.ring_rows) * strip_width_for(stencils_, input.width);
        return input.width * input.height < ring_pixels * std::max(threads, 4);
    }

    /// Runs a task that needs a copy of its input or buffers, and so cannot join the others' list of tiles.
    void run_alone(Task task, int threads) const {
        Buffer copy;
        if (needs_input_copy(task)) {
            const View contiguous =
                contiguous_like(task.input, copy.reserve(contiguous_size(task.input)), Memory::host);
            copy_rows(task.input, contiguous);
            task.input = contiguous;
        }
        should_split(size_of(task.input), threads)
            ? run_with_buffers(short_chains_, stencils_.footprint, task, threads)
            : run_chain(stencils_, {&task, 1}, threads);
        copy_channels(task, threads);
    }

    /// Copies the channels that no primitive changes from the input, to restore the bits that float32 has
    /// dropped.
    void copy_channels(const Task& task, int threads) const {
        if (!has_copies_) return;
        const std::size_t size = size_of(restore_.source_type);
        const std::size_t source_pixel = restore_.source_pixel_size();
        platform::parallel_for(static_cast<std::size_t>(task.output.height), threads, [&](std::size_t row) {
            const auto y = static_cast<std::int64_t>(row);
            const std::byte* source = row_of(task.input, task.first_row + y);
            std::byte* target = row_of(task.output, y);
            for (std::int64_t x = 0; x < task.output.width * stencils_.widening;
                 ++x, source += source_pixel) {
                for (const int copied : restore_.copied_channels) {
                    if (copied >= 0) std::memcpy(target, source + copied * size, size);
                    target += size;
                }
            }
        });
    }

    StencilChain stencils_;
    std::deque<StencilChain> short_chains_;
    OpChain restore_;  ///< What `copy_channels` does: it has the whole chain's ends and copies, and no
                       ///< operations.
    bool has_copies_;
};

}  // namespace

std::unique_ptr<CpuExecutable> prepare_stencils(const OpChain& chain, const Routines& routines) {
    return std::make_unique<StencilExecutable>(chain, routines);
}

}  // namespace pixweld::cpu
