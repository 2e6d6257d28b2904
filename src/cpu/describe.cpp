// The CPU's plan in words, for `pixweld explain`.
#include "ir/describe.hpp"

#include <fmt/format.h>

#include "core/float_environment.hpp"
#include "cpu/backend.hpp"
#include "cpu/executable.hpp"
#include "platform/thread_pool.hpp"

namespace pixweld::cpu {
namespace {

/// `own` is the format of the task's image at this end of the plan, and `stored` that of the pass's chain.
std::string describe_image(Storage storage, const Format& own, const Format& stored) {
    if (storage == Storage::task) return to_string(own);
    return fmt::format("{} x {}, {}", stored.channels, to_string(stored.type),
                       storage == Storage::cache ? "in cache" : "a buffer");
}

std::string describe_pass(const PassSummary& pass, const Plan& plan) {
    const OpChain& chain = *pass.chain;
    std::string text = fmt::format("{}, halo {}", pass.engine, describe_halo(chain));
    if (pass.strip_width > 0) text += fmt::format(", strips of {} pixels", pass.strip_width);
    if (pass.target == Storage::cache) text += ", in bands as the next pass needs them";
    return text + fmt::format("\n  read    {}{}\n{}  write   {}\n",
                              describe_image(pass.source, plan.input, chain.source_format()),
                              chain.widening > 1 ? ", as one channel since all are treated alike" : "",
                              pass.operations,
                              describe_image(pass.target, plan.output, chain.target_format()));
}

/// For each buffer, the number of the pass that writes it.
std::vector<std::size_t> buffer_positions(const std::vector<PassSummary>& passes) {
    std::vector<std::size_t> positions;
    for (std::size_t n = 0; n < passes.size(); ++n) {
        if (passes[n].target == Storage::buffer) positions.push_back(n);
    }
    return positions;
}

/// More threads get smaller tiles, which recompute more of their halos, so buffers may start to pay. Returns
/// a line on the first power of two of threads that places its buffers otherwise than `alone`, if there is
/// one.
std::string describe_thread_dependence(const CpuExecutable& executable, Size size,
                                       const std::vector<PassSummary>& alone) {
    for (int threads = 2; threads <= platform::max_threads; threads *= 2) {
        const std::vector<std::size_t> buffers = buffer_positions(executable.passes(size, threads));
        if (buffers == buffer_positions(alone)) continue;
        return fmt::format("this is the plan for 1 thread; with {} threads it changes, and has {} buffer{}\n",
                           threads, buffers.size(), buffers.size() == 1 ? "" : "s");
    }
    return {};
}

}  // namespace

std::string CpuBackend::describe(const Plan& plan, Size size) const {
    const DefaultFloatEnvironment environment;
    const Size result = plan.chain.size_after(size);
    if (result.width == 0 || result.height == 0) return describe_traffic(0, 0);

    const std::unique_ptr<CpuExecutable> executable = make_executable(plan.chain, routines_);
    const std::vector<PassSummary> passes = executable->passes(size, 1);
    std::string text;
    std::size_t read = 0;
    std::size_t written = 0;
    for (std::size_t n = 0; n < passes.size(); ++n) {
        const PassSummary& pass = passes[n];
        text += fmt::format("pass {} of {}: {}", n + 1, passes.size(), describe_pass(pass, plan));
        if (pass.source != Storage::cache)
            read += pass.chain->source_format().size_in_bytes(pass.input.width, pass.input.height);
        if (pass.target != Storage::cache)
            written += pass.chain->target_format().size_in_bytes(pass.output.width, pass.output.height);
    }
    return text + describe_thread_dependence(*executable, size, passes) + describe_traffic(read, written);
}

}  // namespace pixweld::cpu
