#include <fmt/format.h>

#include "core/text.hpp"
#include "cpu/backend.hpp"
#include "gpu/backend.hpp"
#include "pixweld/pixweld.hpp"
#include "platform/system.hpp"
#include "runtime/device_policy.hpp"

namespace pixweld {

const char* version() { return PIXWELD_VERSION; }

Device Device::parse(std::string_view text) {
    if (text == "auto") return {};
    if (text == "cpu") return cpu();
    if (text == "gpu") return gpu();
    if (constexpr std::string_view prefix = "gpu:"; text.starts_with(prefix)) {
        const int index = parse_exactly<int>(text.substr(prefix.size())).value_or(-1);
        if (index >= 0) return gpu(index);
    }
    throw UsageError(fmt::format("unknown device '{}': use auto, cpu, gpu or gpu:N", text));
}

CpuInfo cpu_info() {
    CpuInfo info{
        platform::cpu_name(), platform::usable_cores(), std::string(cpu::backend().instruction_set()), {}};
    for (const cpu::Routines* routines : cpu::available_routines()) {
        info.instruction_sets.emplace_back(routines->instruction_set);
    }
    return info;
}

std::vector<GpuInfo> usable_gpus() { return cuda::usable_gpus(); }

void release_gpu_memory() {
    cuda::release_memory();
    // `auto` may be avoiding GPUs because one ran out of memory.
    stop_avoiding_gpus();
}

}  // namespace pixweld
