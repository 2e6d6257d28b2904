// The inner loops, compiled once for each instruction set.
//
// They work on planes: arrays of one channel, aligned to their sample size. `count` is a multiple of
// `granule`, so that no loop has a remainder. A float result may be the plane that it is computed from.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "pixweld/device/arithmetic/weighing.hpp"

namespace pixweld::cpu {

/// The bytes of the widest vector, and so the most lanes that one has.
inline constexpr std::size_t granule = 64;

struct Routines {
    /// Between interleaved pixels and planes. `split` may leave out the planes that are null.
    using Split = void(const std::byte* pixels, int channels, std::byte* const* planes, std::size_t count);
    using Merge = void(const std::byte* const* planes, int channels, std::byte* pixels, std::size_t count);
    using Decode = void(const std::byte* samples, float* result, std::size_t count);
    using Encode = void(const float* values, std::byte* result, std::size_t count);
    using Tone = void(device::Weighing weighing, const float* values, const float* alpha,
                      const float* constants, float* result, std::size_t count);
    /// `coverage` is null for 1.
    using Mix = void(const float* const* planes, int columns, const float* coverage, const float* constants,
                     float* result, std::size_t count);

    std::string_view instruction_set;
    std::array<Split*, 4> split;  ///< By the logarithm of the sample size.
    std::array<Merge*, 4> merge;
    std::array<Decode*, 9> decode;  ///< By SampleType.
    std::array<Encode*, 9> encode;
    std::span<Tone* const> tones;  ///< As device::ToneFunctions.
    Mix* mix;
};

/// Those that this CPU can run, best first.
std::vector<const Routines*> available_routines();

}  // namespace pixweld::cpu
