#include "cpu/backend.hpp"

#include <fmt/format.h>

#include "core/float_environment.hpp"
#include "core/fork_safety.hpp"
#include "core/numbers.hpp"
#include "core/stopwatch.hpp"
#include "cpu/pointwise/pointwise_kernel.hpp"
#include "cpu/schedule/node_executable.hpp"
#include "cpu/schedule/scratch.hpp"
#include "cpu/schedule/tiling.hpp"
#include "cpu/stencil/stencil_executable.hpp"
#include "pixweld/error.hpp"
#include "platform/system.hpp"
#include "platform/thread_pool.hpp"

namespace pixweld::cpu {
namespace {

/// Consecutive pixels of a task, counted along its rows.
struct Piece {
    const Task* task;
    std::int64_t first;
    std::int64_t count;
};

class PointwiseExecutable final : public Executable {
public:
    PointwiseExecutable(const OpChain& chain, const Routines& routines)
        : stream_(chain, routines),
          piece_pixels_(
              round_up(static_cast<std::int64_t>(instructions_per_piece / chain.cost() / chain.widening) + 1,
                       granule)) {}

    void run(std::span<const Task> tasks, const RunOptions& options) const override {
        const Stopwatch stopwatch;
        std::vector<Piece> pieces;
        for (const Task& task : tasks) {
            const std::int64_t pixels = task.output.width * task.output.height;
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

private:
    void run_piece(const Piece& piece) const {
        const DefaultFloatEnvironment environment;
        const Task band = piece.task->rows(0, piece.task->output.height);
        const ConstView& input = band.input;
        const View& output = band.output;
        const auto input_pixel = static_cast<std::int64_t>(input.format.pixel_size());
        const auto output_pixel = static_cast<std::int64_t>(output.format.pixel_size());
        const std::int64_t width =
            is_packed(input) && is_packed(output) ? input.width * input.height : input.width;

        for (std::int64_t next = piece.first, end = next + piece.count; next < end;) {
            const std::int64_t x = next % width;
            const std::int64_t y = next / width;
            const std::int64_t count = std::min(width - x, end - next);
            stream_.run({row_of(input, y) + x * input_pixel}, {row_of(output, y) + x * output_pixel},
                        static_cast<std::size_t>(count * stream_.chain().widening), stream_scratch());
            next += count;
        }
    }

    PointwiseKernel stream_;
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

std::string CpuBackend::name() const {
    return fmt::format("cpu ({}, {})", platform::cpu_name(), instruction_set());
}

std::unique_ptr<Executable> CpuBackend::prepare(const OpChain& chain) {
    const DefaultFloatEnvironment environment;
    if (chain.resamples() || !chain.is_interleaved()) return prepare_legs(chain, routines_);
    if (!chain.is_pointwise()) return prepare_filter(chain, routines_);
    return std::make_unique<PointwiseExecutable>(chain, routines_);
}

std::string CpuBackend::describe(const Plan& /*plan*/, Size /*size*/) const { return {}; }

CpuBackend& backend() {
    return made_once([] { return CpuBackend(chosen_routines()); });
}

}  // namespace pixweld::cpu
