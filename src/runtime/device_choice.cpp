#include "runtime/device_choice.hpp"

#include "cuda/backend.hpp"

namespace pixweld {
namespace {

// Orders of magnitude, measured on an H100 and its host. "Instructions" are those of Kernel::cost.
constexpr double cpu_instructions_per_second = 30e9;  // Of one thread.
constexpr double gpu_instructions_per_second = 2e12;  // Of the interpreter, which long chains need.
constexpr double open_seconds = 0.35;                 // The context and the pinned buffers.
constexpr double call_seconds = 30e-6;
constexpr double link_bytes_per_second = 25e9;
constexpr double packing_bytes_per_second = 8e9;

}  // namespace

Estimate estimate_times(const Plan& plan, double pixels, int threads, bool pinned) {
    const double instructions = pixels * plan.kernel.widening * plan.kernel.cost();
    const double bytes = pixels * static_cast<double>(plan.input.pixel_size() + plan.output.pixel_size());
    const double carrying = bytes / link_bytes_per_second + (pinned ? 0 : bytes / packing_bytes_per_second);
    return {instructions / (cpu_instructions_per_second * threads),
            (cuda::is_open(0) ? call_seconds : open_seconds) + carrying +
                instructions / gpu_instructions_per_second};
}

}  // namespace pixweld
