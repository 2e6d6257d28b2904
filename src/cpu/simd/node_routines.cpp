// Compiles the NodeRoutines. Highway includes this file again for each instruction set, and routines.cpp
// chooses among the results.
#include "cpu/simd/node_routines.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <type_traits>

#include "cpu/simd/targets.hpp"
#include "pixweld/device/lane.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/node_routines.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pixweld::cpu::HWY_NAMESPACE {
namespace {

#include "cpu/simd/lane.inl"

#include "cpu/simd/shuffles.inl"
#include "cpu/simd/sums.inl"
#include "cpu/simd/yuv.inl"

}  // namespace

extern const NodeRoutines node_routines = {
    .sum_rows = {sum_rows<float>, sum_rows<double>},
    .round_sums = round_sums,
    .transpose = transpose,
    .unpack = unpackers,
    .pack = packers,
    .from_yuv = {list_yuv_readers<std::uint8_t>(), list_yuv_readers<std::uint16_t>()},
    .to_yuv = {list_yuv_writers<float>(), list_yuv_writers<std::uint8_t>()},
};

}  // namespace pixweld::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
