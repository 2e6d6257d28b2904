#include "core/samples.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

#include "pixweld/device/lane.hpp"

namespace pixweld {
namespace {

struct HalfSample {
    std::uint16_t bits;
};

/// Calls `use` with a value of the C++ type that stores `type`.
template <class Use>
void with_sample(SampleType type, const Use& use) {
    switch (type) {
        case SampleType::u8: return use(std::uint8_t{});
        case SampleType::i8: return use(std::int8_t{});
        case SampleType::u16: return use(std::uint16_t{});
        case SampleType::i16: return use(std::int16_t{});
        case SampleType::u32: return use(std::uint32_t{});
        case SampleType::i32: return use(std::int32_t{});
        case SampleType::f16: return use(HalfSample{});
        case SampleType::f32: return use(float{});
        case SampleType::f64: return use(double{});
    }
}

template <class Sample>
Sample rounded_sample(double number) {
    if constexpr (std::is_same_v<Sample, HalfSample>) {
        return {static_cast<std::uint16_t>(device::float_to_half(static_cast<float>(number)))};
    } else if constexpr (std::is_floating_point_v<Sample>) {
        return static_cast<Sample>(number);
    } else {
        // Adding this leaves no bits for a fraction, so it rounds without a call to the C library.
        constexpr double rounder = 0x1.8p52;
        using Limits = std::numeric_limits<Sample>;
        if (std::isnan(number)) return 0;
        return static_cast<Sample>(std::clamp<double>(number, Limits::min(), Limits::max()) + rounder -
                                   rounder);
    }
}

}  // namespace

void load_samples(SampleType type, const std::byte* samples, std::span<double> numbers) {
    with_sample(type, [&]<class Sample>(Sample sample) {
        for (std::size_t n = 0; n < numbers.size(); ++n) {
            std::memcpy(&sample, samples + n * sizeof sample, sizeof sample);
            if constexpr (std::is_same_v<Sample, HalfSample>) {
                numbers[n] = device::half_to_float(sample.bits);
            } else {
                numbers[n] = sample;
            }
        }
    });
}

void store_samples(SampleType type, std::span<const double> numbers, std::byte* samples) {
    with_sample(type, [&]<class Sample>(Sample sample) {
        for (std::size_t n = 0; n < numbers.size(); ++n) {
            sample = rounded_sample<Sample>(numbers[n]);
            std::memcpy(samples + n * sizeof sample, &sample, sizeof sample);
        }
    });
}

}  // namespace pixweld
