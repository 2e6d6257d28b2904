// The text that `pixweld explain` shows for a GPU: each kernel with its engine and its operations.
#include <fmt/format.h>

#include "gpu/plan/partition.hpp"
#include "ir/describe.hpp"

namespace pixweld {

std::string describe_kernels(const Plan& plan, Size size, const GpuLimits& limits) {
    const std::vector<FusedKernel> kernels = partition(plan.chain, limits);
    std::string text;
    std::size_t read = 0;
    std::size_t written = 0;
    for (std::size_t n = 0; n < kernels.size(); ++n) {
        const OpChain& chain = kernels[n].chain;
        const bool first = n == 0 || kernels[n].engine().reads_original_input();
        const bool last = n + 1 == kernels.size() || kernels[n + 1].engine().reads_original_input();
        text += fmt::format("kernel {} of {}: {}, halo {}\n", n + 1, kernels.size(),
                            kernels[n].engine().describe(kernels[n]), describe_halo(chain));
        text += describe_data_flow(
            chain, first ? to_string(plan.input) : describe_intermediate(chain.source_format()),
            describe_operations(chain),
            last ? to_string(plan.output) : describe_intermediate(chain.target_format()));
        read += chain.source_format().size_in_bytes(size.width, size.height);
        size = chain.size_after(size);
        written += chain.target_format().size_in_bytes(size.width, size.height);
    }
    return text + describe_traffic(read, written);
}

}  // namespace pixweld
