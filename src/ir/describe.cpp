#include "ir/describe.hpp"

#include <fmt/format.h>

namespace pixweld {

std::string describe_operations(const OpChain& chain) {
    std::string text;
    for (std::size_t n = 0; n < chain.operations.size(); ++n) {
        const bool in_table = n >= chain.table_begin && n < chain.table_end;
        text += fmt::format("  {}   {}\n", in_table ? "table" : "apply",
                            to_string(chain.operations[n].primitive));
    }
    return text;
}

std::string describe_intermediate(const Format& format, std::string_view place) {
    return fmt::format("{} x {}, {}", format.channels, to_string(format.type), place);
}

std::string describe_data_flow(const OpChain& chain, std::string_view source, std::string_view operations,
                               std::string_view target) {
    return fmt::format("  read    {}{}\n{}  write   {}\n", source,
                       chain.widening > 1 ? ", as one channel since all are treated alike" : "", operations,
                       target);
}

std::string describe_halo(const OpChain& chain) {
    const Footprint halo = chain.footprint();
    return halo.columns == halo.rows ? fmt::to_string(halo.rows)
                                     : fmt::format("{} across and {} down", halo.columns, halo.rows);
}

std::string describe_traffic(std::size_t read, std::size_t written) {
    return fmt::format("bytes moved: {} ({} read, {} written)\n", read + written, read, written);
}

}  // namespace pixweld
