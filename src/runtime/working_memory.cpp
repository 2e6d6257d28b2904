#include "runtime/working_memory.hpp"

#include "cpu/backend.hpp"

namespace pixweld {

WorkingMemory cpu_working_memory(const OpChain& chain, Size size, double pixels) {
    return cpu::estimate_working_memory(chain, size, pixels);
}

void limit_cpu_scratch(std::optional<std::size_t> bytes) { cpu::limit_kept_scratch(bytes); }

}  // namespace pixweld
