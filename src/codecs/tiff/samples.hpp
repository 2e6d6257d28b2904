// Turns a block's decompressed bytes into unpacked samples: swaps the byte order, undoes predictors and
// unpacks bits.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/formats.hpp"

namespace pixweld::tiff {

/// Calls `use` with a span of `count` samples of the C++ type for `type`. f16 samples are passed as their
/// bits.
template <class Use>
void with_samples(SampleType type, std::byte* samples, std::int64_t count, Use use) {
    const auto as = [&]<class Sample>(Sample /*example*/) {
        use(std::span(reinterpret_cast<Sample*>(samples), static_cast<std::size_t>(count)));
    };
    switch (type) {
        case SampleType::u8: return as(std::uint8_t{});
        case SampleType::i8: return as(std::int8_t{});
        case SampleType::f16:
        case SampleType::u16: return as(std::uint16_t{});
        case SampleType::i16: return as(std::int16_t{});
        case SampleType::u32: return as(std::uint32_t{});
        case SampleType::i32: return as(std::int32_t{});
        case SampleType::f32: return as(float{});
        case SampleType::f64: return as(double{});
    }
}

/// Sets `count` samples to `value`, which must be in range if the type is an integer.
void fill_samples(SampleType type, std::byte* samples, std::int64_t count, double value);

/// Reverses the bytes of each sample.
void swap_bytes(std::span<std::byte> samples, int sample_size);

/// Undoes Predictor 2 (horizontal differencing) on one row, which must be in the machine's byte order.
void undo_horizontal_predictor(std::span<std::byte> row, int sample_size, int channels);

/// Undoes Predictor 3 (floating point) on one row, which has a byte order of its own. `scratch` must be as
/// long as the row.
void undo_float_predictor(std::span<std::byte> row, int sample_size, int channels, std::byte* scratch);

/// Widens `count` samples of `bits` bits to `type`. Integers are packed from the highest bit on, and floats
/// of 16 or 24 bits are in the machine's byte order.
void unpack(const std::byte* packed, int bits, SampleType type, std::byte* samples, std::int64_t count);

}  // namespace pixweld::tiff
