#include "oracle/samples.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

namespace oracle {
namespace {

using pixweld::SampleType;

/// Calls `use` with a value of the type; f16 is passed as its bits.
template <class Use>
auto with_type(SampleType type, Use use) {
    switch (type) {
        case SampleType::u8: return use(std::uint8_t{});
        case SampleType::i8: return use(std::int8_t{});
        case SampleType::i16: return use(std::int16_t{});
        case SampleType::u32: return use(std::uint32_t{});
        case SampleType::i32: return use(std::int32_t{});
        case SampleType::f32: return use(float{});
        case SampleType::f64: return use(double{});
        default: return use(std::uint16_t{});
    }
}

double from_half(int bits) {
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    double size = std::ldexp(exponent == 0 ? fraction : 1024 + fraction, std::max(exponent, 1) - 25);
    if (exponent == 31) size = fraction == 0 ? HUGE_VAL : NAN;
    return bits >= 0x8000 ? -size : size;
}

/// Finds the largest magnitude that does not exceed that of `value`, by binary search over the bits.
int to_half(double value) {
    int bits = 0;
    for (int step = 0x4000; step > 0; step /= 2) {
        if (from_half(bits + step) <= std::abs(value)) bits += step;
    }
    return std::isnan(value) ? 0x7e00 : bits + (std::signbit(value) ? 0x8000 : 0);
}

}  // namespace

bool is_float(SampleType type) {
    return type == SampleType::f16 || type == SampleType::f32 || type == SampleType::f64;
}

double white(SampleType type) {
    if (is_float(type)) return 1;
    return with_type(
        type, [](auto zero) { return static_cast<double>(std::numeric_limits<decltype(zero)>::max()); });
}

double lowest(SampleType type) {
    return with_type(
        type, [](auto zero) { return static_cast<double>(std::numeric_limits<decltype(zero)>::lowest()); });
}

double read_sample(const std::byte* address, SampleType type) {
    const double stored = with_type(type, [address](auto value) {
        std::memcpy(&value, address, sizeof value);
        return static_cast<double>(value);
    });
    return type == SampleType::f16 ? from_half(static_cast<int>(stored)) : stored;
}

void write_sample(std::byte* address, SampleType type, double value) {
    with_type(type, [&](auto stored) {
        stored = static_cast<decltype(stored)>(type == SampleType::f16 ? to_half(value) : value);
        std::memcpy(address, &stored, sizeof stored);
    });
}

}  // namespace oracle
