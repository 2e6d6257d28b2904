// A plan in words.
#include <fmt/format.h>

#include "gpu/plan/partition.hpp"

namespace pixweld {
namespace {

std::string engine_of(const FusedKernel& part) {
    const LaunchConfig& config = part.config;
    switch (config.engine) {
        case Engine::stream: return "stream engine";
        case Engine::march:
            return fmt::format("march engine, strips of {} {}", strip_width(part.chain, config),
                               part.chain.widening > 1 ? "samples" : "pixels");
        case Engine::tile:
            return fmt::format("tile engine, tiles of {}x{}{}", config.width, config.rows,
                               config.bands < separate_bands(part.chain)
                                   ? fmt::format(" in {} of the channels", config.bands)
                                   : "");
        case Engine::separable:
            return fmt::format("separable engine, tiles of {}x{}", config.width, config.rows);
        case Engine::direct: return "direct engine";
        case Engine::frame: return fmt::format("frame engine, {} pixels a thread", config.width);
        case Engine::resize: return "resize engine";
        case Engine::gather: return "gather engine";
        case Engine::restore: break;
    }
    return "copies the samples that no step changes";
}

std::string halo_of(const OpChain& chain) {
    const Footprint halo = chain.footprint();
    return halo.columns == halo.rows ? fmt::format("{}", halo.rows)
                                     : fmt::format("{} across and {} down", halo.columns, halo.rows);
}

std::string buffer_of(SampleType type, int channels) {
    return fmt::format("{} x {}, a buffer", channels, to_string(type));
}

}  // namespace

std::string describe_kernels(const Plan& plan, Size size, const GpuLimits& limits) {
    const std::vector<FusedKernel> parts = partition(plan.chain, limits);
    std::string text;
    std::size_t read = 0;
    std::size_t written = 0;
    for (std::size_t n = 0; n < parts.size(); ++n) {
        const OpChain& chain = parts[n].chain;
        const bool first = n == 0 || parts[n].config.engine == Engine::restore;
        const bool last = n + 1 == parts.size() || parts[n + 1].config.engine == Engine::restore;
        text += fmt::format("kernel {} of {}: {}, halo {}\n", n + 1, parts.size(), engine_of(parts[n]),
                            halo_of(chain));
        text += fmt::format("  read    {}{}\n",
                            first ? to_string(plan.input)
                                  : buffer_of(chain.source_type, chain.source_channels * chain.widening),
                            chain.widening > 1 ? ", as one channel since all are treated alike" : "");
        for (std::size_t index = 0; index < chain.operations.size(); ++index) {
            const bool tabulated = index >= chain.table_begin && index < chain.table_end;
            text += fmt::format("  {}   {}\n", tabulated ? "table" : "apply",
                                to_string(chain.operations[index].primitive));
        }
        text += fmt::format("  write   {}\n",
                            last ? to_string(plan.output)
                                 : buffer_of(chain.target_type, chain.target_channels() * chain.widening));
        read += chain.source_format().size_in_bytes(size.width, size.height);
        size = chain.size_after(size);
        written += chain.target_format().size_in_bytes(size.width, size.height);
    }
    return text + fmt::format("bytes moved: {} ({} read, {} written)\n", read + written, read, written);
}

}  // namespace pixweld
