#include "cpu/backend.hpp"

#include <fmt/format.h>

#include "core/float_environment.hpp"
#include "core/fork_safety.hpp"
#include "core/numbers.hpp"
#include "core/stopwatch.hpp"
#include "cpu/executable.hpp"
#include "cpu/pointwise/pointwise_engine.hpp"
#include "cpu/schedule/node_executable.hpp"
#include "cpu/schedule/scratch.hpp"
#include "cpu/schedule/tiling.hpp"
#include "cpu/stencil/stencil_executable.hpp"
#include "ir/describe.hpp"
#include "pixweld/error.hpp"
#include "platform/system.hpp"
#include "platform/thread_pool.hpp"

namespace pixweld::cpu {
namespace {

/// The pixels that one thread processes at a time: a range of a task's pixels in row-major order.
struct Piece {
    const Task* task;
    std::int64_t first;
    std::int64_t count;
};

/// Runs a pointwise chain between interleaved images.
class PointwiseExecutable final : public CpuExecutable {
public:
    PointwiseExecutable(const OpChain& chain, const Routines& routines)
        : pointwise_(chain, routines),
          piece_pixels_(
              round_up(static_cast<std::int64_t>(instructions_per_piece / chain.cost() / chain.widening) + 1,
                       granule)) {}

    void run(std::span<const Task> tasks, const RunOptions& options) const override {
        const Stopwatch stopwatch;
        std::vector<Piece> pieces;
        for (const Task& task : tasks) {
            const std::int64_t pixels = task.output.width * task.output.height;
            // Pieces grow for a large image, so that it has at most about four for each possible thread.
            const std::int64_t step =
                std::max(piece_pixels_, round_up(pixels / (4 * platform::max_threads), granule));
            for (std::int64_t first = 0; first < pixels; first += step) {
                pieces.push_back({&task, first, std::min(step, pixels - first)});
            }
        }
        platform::parallel_for(pieces.size(), platform::thread_count(options.threads),
                               [&](std::size_t n) { run_piece(pieces[n]); });
        if (options.timing != nullptr) options.timing->compute += stopwatch.milliseconds();
    }

    std::vector<NodeSummary> summaries(Size size, int /*threads*/) const override {
        const OpChain& chain = pointwise_.chain();
        return {{"pointwise", &chain, describe_operations(chain), size, size}};
    }

private:
    void run_piece(const Piece& piece) const {
        const DefaultFloatEnvironment environment;
        const Task band = piece.task->rows(0, piece.task->output.height);
        const ConstView& input = band.input;
        const View& output = band.output;
        const auto input_pixel = static_cast<std::int64_t>(input.format.pixel_size());
        const auto output_pixel = static_cast<std::int64_t>(output.format.pixel_size());
        // Without gaps between rows, the image is processed as one long row.
        const std::int64_t width =
            is_contiguous(input) && is_contiguous(output) ? input.width * input.height : input.width;

        for (std::int64_t next = piece.first, end = next + piece.count; next < end;) {
            const std::int64_t x = next % width;
            const std::int64_t y = next / width;
            const std::int64_t count = std::min(width - x, end - next);
            pointwise_.run({row_of(input, y) + x * input_pixel}, {row_of(output, y) + x * output_pixel},
                           static_cast<std::size_t>(count * pointwise_.chain().widening),
                           pointwise_scratch());
            next += count;
        }
    }

    PointwiseEngine pointwise_;
    std::int64_t piece_pixels_;
};

const Routines& chosen_routines() {
    const std::optional<std::string> wanted = platform::environment("PIXWELD_CPU");
    std::vector<std::string_view> names;
    for (const Routines* routines : available_routines()) {
        if (!wanted || routines->instruction_set == *wanted) return *routines;
        names.push_back(routines->instruction_set);
    }
    throw UsageError(
        fmt::format("PIXWELD_CPU is '{}', but this CPU has {}", *wanted, fmt::join(names, ", ")));
}

}  // namespace

std::unique_ptr<CpuExecutable> make_executable(const OpChain& chain, const Routines& routines) {
    const DefaultFloatEnvironment environment;
    // Only nodes read and write planar and packed images, so they take those whatever the access pattern.
    switch (chain.access()) {
        case Access::pointwise:
            if (chain.is_interleaved()) return std::make_unique<PointwiseExecutable>(chain, routines);
            break;
        case Access::stencil:
            if (chain.is_interleaved()) return prepare_stencils(chain, routines);
            break;
        case Access::resample: break;
    }
    return prepare_nodes(chain, routines);
}

std::string CpuBackend::name() const {
    return fmt::format("cpu ({}, {})", platform::cpu_name(), instruction_set());
}

std::unique_ptr<Executable> CpuBackend::prepare(const OpChain& chain) {
    return make_executable(chain, routines_);
}

CpuBackend& backend() {
    return fork_safe_static([] { return CpuBackend(chosen_routines()); });
}

}  // namespace pixweld::cpu
