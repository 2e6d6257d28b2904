// The CPU's plan in words, for `pixweld explain`.
#include "ir/describe.hpp"

#include <fmt/format.h>

#include "core/float_environment.hpp"
#include "cpu/backend.hpp"
#include "cpu/executable.hpp"
#include "platform/thread_pool.hpp"

namespace pixweld::cpu {
namespace {

/// `own` is the format of the task's image at this end of the plan, and `stored` that of the node's chain.
std::string describe_image(Storage storage, const Format& own, const Format& stored) {
    if (storage == Storage::task) return to_string(own);
    return storage == Storage::cache ? describe_intermediate(stored, "in cache")
                                     : describe_intermediate(stored);
}

std::string describe_node(const NodeSummary& node, const Plan& plan) {
    const OpChain& chain = *node.chain;
    std::string text = fmt::format("{}, halo {}", node.engine, describe_halo(chain));
    if (node.strip_width > 0) text += fmt::format(", strips of {} pixels", node.strip_width);
    if (node.target == Storage::cache) text += ", in bands as the next node needs them";
    return text + "\n" +
           describe_data_flow(chain, describe_image(node.source, plan.input, chain.source_format()),
                              node.operations,
                              describe_image(node.target, plan.output, chain.target_format()));
}

/// For each buffer, the number of the node that writes it.
std::vector<std::size_t> buffer_positions(const std::vector<NodeSummary>& summaries) {
    std::vector<std::size_t> positions;
    for (std::size_t n = 0; n < summaries.size(); ++n) {
        if (summaries[n].target == Storage::buffer) positions.push_back(n);
    }
    return positions;
}

/// More threads get smaller tiles, which recompute more of their halos, so buffers may start to pay. Returns
/// a line on the first power of two of threads that places its buffers otherwise than `single_threaded`, if
/// there is one.
std::string describe_thread_dependence(const CpuExecutable& executable, Size size,
                                       const std::vector<NodeSummary>& single_threaded) {
    for (int threads = 2; threads <= platform::max_threads; threads *= 2) {
        const std::vector<std::size_t> buffers = buffer_positions(executable.summaries(size, threads));
        if (buffers == buffer_positions(single_threaded)) continue;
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
    const std::vector<NodeSummary> summaries = executable->summaries(size, 1);
    std::string text;
    std::size_t read = 0;
    std::size_t written = 0;
    for (std::size_t n = 0; n < summaries.size(); ++n) {
        const NodeSummary& node = summaries[n];
        text += fmt::format("node {} of {}: {}", n + 1, summaries.size(), describe_node(node, plan));
        if (node.source != Storage::cache)
            read += node.chain->source_format().size_in_bytes(node.input.width, node.input.height);
        if (node.target != Storage::cache)
            written += node.chain->target_format().size_in_bytes(node.output.width, node.output.height);
    }
    return text + describe_thread_dependence(*executable, size, summaries) + describe_traffic(read, written);
}

}  // namespace pixweld::cpu
