// Compiles the Routines. Highway includes this file again for each instruction set.
//
// Only Highway's headers are used, and the dispatch is done here, because Debian's libhwy.so calibrates a
// timer as it loads, which adds 6 ms to every process.
#include "cpu/simd/routines.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "core/numbers.hpp"
#include "cpu/simd/targets.hpp"
#include "pixweld/device/formats/samples.hpp"
#include "pixweld/device/window.hpp"
#include "pixweld/format.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/routines.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pixweld::cpu::HWY_NAMESPACE {

extern const NodeRoutines node_routines;

namespace {

#include "cpu/simd/lane.inl"

#include "pixweld/device/arithmetic/all.inl"

#include "cpu/simd/lookahead.inl"

#include "cpu/simd/convert.inl"
#include "cpu/simd/dense.inl"
#include "cpu/simd/filters.inl"
#include "cpu/simd/folds.inl"
#include "cpu/simd/lines.inl"
#include "cpu/simd/networks.inl"
#include "cpu/simd/sliced_median.inl"
#include "cpu/simd/tables.inl"

#include "cpu/simd/ranks.inl"

template <class Function>
void tone(AlphaMode alpha_mode, const float* values, const float* alpha, const float* constants,
          float* result, std::size_t count) {
    // In a local array the constants cannot alias the result, so they stay in registers.
    float local[device::max_tone_constants] = {};
    for (int n = 0; n < Function::constant_count; ++n) local[n] = constants[n];

    if (alpha_mode == AlphaMode::none) {
        constexpr std::size_t unrolled = Function::cost < 10 ? 4 : 1;
        for (std::size_t first = 0; first < count; first += unrolled * lanes) {
            HWY_UNROLL(4)
            for (std::size_t part = 0; part < unrolled; ++part) {
                const std::size_t n = first + part * lanes;
                store(Function::apply(load(values + n), local), result + n);
            }
        }
        return;
    }
    for (std::size_t n = 0; n < count; n += lanes) {
        store(apply_tone<Function>(alpha_mode, load(values + n), load(alpha + n), local), result + n);
    }
}

void fill(float value, float* result, std::size_t count) {
    for (std::size_t n = 0; n < count; n += lanes) store(value, result + n);
}

/// Loads one channel of a vector of pixels, from planes at any addresses.
struct PlaneColumn {
    const float* const* planes;
    std::size_t position;

    PIXWELD_DEVICE Lane operator[](int channel) const { return load(planes[channel] + position); }
};

/// A matrix row with few columns. Local copies of the planes and constants cannot alias the result, so they
/// stay in registers.
template <int Columns>
void mix_few(const float* const* planes, const float* constants, float* result, std::size_t count) {
    const float* local_planes[Columns];
    float local[Columns + 1];
    std::copy_n(planes, Columns, local_planes);
    std::copy_n(constants, Columns + 1, local);
    HWY_UNROLL(2)
    for (std::size_t n = 0; n < count; n += lanes)
        store(mix(PlaneColumn{local_planes, n}, Columns, 1.0F, local), result + n);
}

void mix_planes(const float* const* planes, int columns, const float* coverage, const float* constants,
                float* result, std::size_t count) {
    if (columns == 2 && coverage == nullptr) return mix_few<2>(planes, constants, result, count);
    if (columns == 3 && coverage == nullptr) return mix_few<3>(planes, constants, result, count);
    if (columns == 4 && coverage == nullptr) return mix_few<4>(planes, constants, result, count);
    for (std::size_t n = 0; n < count; n += lanes) {
        const Lane weight = coverage == nullptr ? Lane(1.0F) : load(coverage + n);
        store(mix(PlaneColumn{planes, n}, columns, weight, constants), result + n);
    }
}

template <class Function>
void blend_planes(const float* const* planes, const float* constants, float* result, std::size_t count) {
    const float* local_planes[Function::inputs];
    float local[Function::constant_count];
    std::copy_n(planes, Function::inputs, local_planes);
    std::copy_n(constants, Function::constant_count, local);
    for (std::size_t n = 0; n < count; n += lanes)
        store(Function::apply(PlaneColumn{local_planes, n}, local), result + n);
}

template <class... Functions>
constexpr auto blend_table(FunctionList<Functions...> /*list*/) {
    return std::array{blend_planes<Functions>...};
}
constexpr auto blends = blend_table(BlendFunctions{});

template <class List>
struct ToneTable;

template <class... Functions>
struct ToneTable<FunctionList<Functions...>> {
    static constexpr Routines::Tone* entries[] = {tone<Functions>...};
};

constexpr Routines routines = {
    .instruction_set = HWY_TARGET == HWY_AVX3   ? "avx512"
                       : HWY_TARGET == HWY_AVX2 ? "avx2"
                       : HWY_TARGET == HWY_SSE4 ? "sse4"
                                                : "baseline",
    .split = {split<std::uint8_t>, split<std::uint16_t>, split<std::uint32_t>, split<std::uint64_t>},
    .merge = {merge<std::uint8_t>, merge<std::uint16_t>, merge<std::uint32_t>, merge<std::uint64_t>},
    .decode = {decode_integer<std::uint8_t>, decode_integer<std::int8_t>, decode_integer<std::uint16_t>,
               decode_integer<std::int16_t>, decode_wide<device::U32>, decode_wide<device::I32>, decode_half,
               decode_float, decode_wide<device::F64>},
    .encode = {encode_as<write_bytes<Floats>>, encode_as<write_integers<std::int8_t, Floats>>,
               encode_as<write_integers<std::uint16_t, Floats>>,
               encode_as<write_integers<std::int16_t, Floats>>, encode_wide<device::U32>,
               encode_wide<device::I32>, encode_as<write_narrow<std::uint16_t, float_to_half, Floats>>,
               encode_as<write_floats<Floats>>, encode_wide<device::F64>},
    .rescale = {rescalers<std::uint8_t>, rescalers<std::uint16_t>},
    .translate = translate,
    .fill = fill,
    .tones = ToneTable<ToneFunctions>::entries,
    .mix = mix_planes,
    .blends = blends,
    .line_across = line_across,
    .line_down = line_down,
    .short_byte_sum = fold<Total, std::uint8_t, std::uint16_t>,
    .byte_mean = fold_taps<Total, std::uint16_t, std::uint8_t>,
    .byte_sum = fold<Total, std::uint8_t, float>,
    .word_sum = fold<Total, std::uint16_t, float>,
    .dense = dense,
    .dense_rows = dense_rows,
    .laplacian = stencil<Laplacian, 0>,
    .sharpen = stencil<Sharpen, 1>,
    .sobel = stencil<Sobel, 0>,
    .bilateral = bilateral,
    .ranks = {ranks<std::uint8_t>, ranks<std::uint16_t>, ranks<std::uint32_t>, ranks<std::uint64_t>},
    .floats_to_keys = {floats_to_keys<~Word{0}>, floats_to_keys<0>},
    .keys_to_floats = keys_to_floats,
    .nodes = &node_routines,
};

}  // namespace
}  // namespace pixweld::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pixweld::cpu {

std::vector<const Routines*> available_routines() {
    std::vector<const Routines*> all;
#if defined(__x86_64__)
    const bool sse4 = __builtin_cpu_supports("sse4.2");
    const bool avx2 = sse4 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                      __builtin_cpu_supports("bmi2");
    const bool avx512 = avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
#if HWY_TARGETS & HWY_AVX3
    if (avx512) all.push_back(&N_AVX3::routines);
#endif
#if HWY_TARGETS & HWY_AVX2
    if (avx2) all.push_back(&N_AVX2::routines);
#endif
#if HWY_TARGETS & HWY_SSE4
    if (sse4) all.push_back(&N_SSE4::routines);
#endif
#endif
    if (std::ranges::count(all, &HWY_NAMESPACE::routines) == 0) all.push_back(&HWY_NAMESPACE::routines);
    return all;
}

}  // namespace pixweld::cpu
#endif
