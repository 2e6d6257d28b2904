// The types and helpers that all of the kernel library shares, and its run-time checks. Host checks throw
// UsageError or DeviceError. A failed device check stops the kernel.
#pragma once

#include <cuda_runtime.h>

#include <array>
#include <cassert>
#include <concepts>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <tuple>
#include <type_traits>

#include "pixweld/device/ops/chain.hpp"
#include "pixweld/device/window.hpp"
#include "pixweld/error.hpp"

namespace pixweld::kernels {

using device::Border;
using device::Pixel;
using device::Shape;

/// An image's size in pixels.
struct Extent {
    int width;
    int height;
};

PIXWELD_CONSTEXPR bool operator==(Extent a, Extent b) { return a.width == b.width && a.height == b.height; }

/// The pixels that are needed beyond each side of a tile.
struct Halo {
    int left, top, right, bottom;

    bool operator==(const Halo&) const = default;
};

/// The largest side of an image. A row's sample count, and a position plus its halo, must fit in an int.
inline constexpr int max_side = 1 << 24;
/// The limit on channels, which exists because a thread holds several whole pixels in registers.
inline constexpr int max_pixel_channels = 32;

namespace detail {

using device::Address;
using device::Byte;
using device::Either;
using device::is_same;
using device::Offset;
using device::Word;

/// A list of types. `+` concatenates two lists.
template <class... Types>
struct List {
    template <int N>
    using At = std::tuple_element_t<N, std::tuple<Types...>>;
};

template <class... First, class... Second>
constexpr List<First..., Second...> operator+(List<First...>, List<Second...>) {
    return {};
}

/// Makes a static_assert fail only when its template is instantiated.
template <class...>
inline constexpr bool never = false;

/// Whether calling a const `Function` with `Arguments` returns exactly `Result`.
template <class Function, class Result, class... Arguments>
concept Returns = requires(const Function& function, Arguments... arguments) {
    { function(arguments...) } -> std::same_as<Result>;
};

/// The floats that a value occupies when its bytes are stored among a kernel's constants.
template <class Value>
inline constexpr int floats_for = (sizeof(Value) + 3) / 4;

// These two store a trivially copyable value among a kernel's constants, and read it back on the device.
template <class Value>
std::array<float, floats_for<Value>> as_constants(const Value& value) {
    std::array<float, floats_for<Value>> constants = {};
    std::memcpy(constants.data(), &value, sizeof(value));
    return constants;
}

template <class Value>
PIXWELD_DEVICE Value from_constants(const float* constants) {
    struct {
        Byte bytes[sizeof(Value)];
    } raw;
    memcpy(raw.bytes, constants, sizeof(Value));
    return __builtin_bit_cast(Value, raw);
}

inline std::string to_string(Extent size) {
    return std::to_string(size.width) + "x" + std::to_string(size.height);
}

/// Throws a UsageError unless `holds`.
inline void expect(bool holds, const char* problem) {
    if (!holds) throw UsageError(problem);
}

inline void check_extent(Extent size) {
    if (size.width >= 1 && size.height >= 1 && size.width <= max_side && size.height <= max_side) return;
    throw UsageError("an image is " + to_string(size) + ", and each side must be from 1 to " +
                     std::to_string(max_side));
}

inline void check(cudaError_t result, const char* action) {
    if (result == cudaSuccess) return;
    cudaGetLastError();  // Clears the error, so that the caller's next check does not find it again.
    throw DeviceError(std::string(action) + " failed: " + cudaGetErrorString(result));
}

/// Unless `holds`, prints `problem` once and stops the kernel as a failed assert does, even with NDEBUG.
PIXWELD_DEVICE void require(bool holds, const char* problem) {
    if (holds) return;
#if defined(__CUDA_ARCH__)
    static int reported;
    if (atomicExch(&reported, 1) == 0) __assert_fail(problem, "pixweld", 0, "");
    asm volatile("exit;");
#elif !defined(__CUDACC__)
    std::fprintf(stderr, "pixweld: %s\n", problem);
    std::abort();
#endif
}

}  // namespace detail
}  // namespace pixweld::kernels
