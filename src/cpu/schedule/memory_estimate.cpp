// Estimates the CPU backend's working memory, so that a run over many files can stay within its memory limit.
#include <algorithm>

#include "cpu/backend.hpp"
#include "cpu/schedule/node_executable.hpp"
#include "cpu/schedule/scratch.hpp"

namespace pixweld::cpu {
namespace {

constexpr double min_scratch_bytes = 256 << 10;

/// The bytes of so many `pixels` as floats, with the most channels that the chain has.
double float_bytes(const OpChain& chain, double pixels) {
    return sizeof(float) * pixels * chain.widest_pixel() * chain.widening;
}

std::ptrdiff_t resizes_in(const OpChain& chain) {
    return std::ranges::count_if(chain.operations, [](const Operation& operation) {
        const auto* resample = std::get_if<Resample>(&operation.primitive);
        return resample != nullptr && !resample->only_copies();
    });
}

/// Estimates the scratch memory of each thread, for a band whose largest intermediate image has `pixels`
/// pixels.
double scratch_bytes(const OpChain& chain, Size size, double pixels) {
    constexpr double resized_pixels = 64 << 10;
    if (chain.is_pointwise()) return 0;
    const Footprint halo = chain.footprint();
    const double column = float_bytes(chain, static_cast<double>(2 * halo.rows + 8));
    // A strip is 8 to 32 halos wide, depending on the size of its ring buffers, plus a halo on either side.
    const auto reach = static_cast<double>(halo.columns);
    const double strip = std::clamp(kept_scratch_bytes / (2 * column), 8 * reach, 32 * reach) + 2 * reach;
    const double rings = column * std::min(strip, static_cast<double>(size.width) + 2 * reach);
    const double resizing = resizes_in(chain) > 0 ? float_bytes(chain, resized_pixels) : 0;
    return std::min(std::max<double>(min_scratch_bytes, rings + resizing), float_bytes(chain, 2 * pixels));
}

/// Estimates the shared intermediate buffer. Resizes and tall stencils get one between them, as they would
/// otherwise recompute too much of each other's halo.
double buffer_bytes(const OpChain& chain, double pixels) {
    const bool buffered = resizes_in(chain) + (chain.footprint().rows > 8 ? 1 : 0) > 1;
    return buffered ? std::min<double>(float_bytes(chain, pixels), max_intermediate_bytes) : 0;
}

}  // namespace

WorkingMemory estimate_working_memory(const OpChain& chain, Size size, double pixels) {
    return {static_cast<std::uint64_t>(scratch_bytes(chain, size, pixels)),
            static_cast<std::uint64_t>(buffer_bytes(chain, pixels))};
}

}  // namespace pixweld::cpu
