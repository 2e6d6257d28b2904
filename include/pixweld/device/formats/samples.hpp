// The sample types. Each has `decode` and `encode`, which convert between its stored bits (`Raw`) and a float
// in code values (0 to 255 for U8). Encoding an integer rounds and clips. The host converts samples with the
// same code.
//
// `get` and `put` read and write the stored bits of sample n in a run of bytes. Samples must be put in order.
#pragma once

#include "pixweld/device/formats/bytes.hpp"
#include "pixweld/device/lane.hpp"

namespace pixweld::device {

/// The base of the sample types of one or two bytes.
template <int Size>
struct NarrowSample {
    using Raw = Word;
    static constexpr int size = Size;

    // Conversion instructions run at a quarter of the rate of others. So `get` puts the integer into the low
    // bits of the rounding bias, which makes it a float that `decode` only needs to subtract from.
    template <int Total>
    static PIXWELD_DEVICE Raw get(const Bytes<Total>& bytes, int n) {
        return bytes.template extract<Size>(n * Size, rounding_bias_bits);
    }
    template <int Total>
    static PIXWELD_DEVICE void put(Bytes<Total>& bytes, int n, Raw raw) {
        bytes.template append<Size>(n * Size, raw);
    }
};

template <int Size, int Lowest, int Highest>
struct NarrowInteger : NarrowSample<Size> {
    static constexpr int lowest = Lowest;
    static PIXWELD_DEVICE float decode(Word raw) {
        // For a signed type, the XOR flips the sign bit, which adds -Lowest and makes the value unsigned.
        return subtract(from_bits(raw ^ Word{-Lowest}), rounding_bias - Lowest);
    }
    static PIXWELD_DEVICE Word encode(float value) { return round_to_code<Lowest, Highest>(value); }
};

using U8 = NarrowInteger<1, 0, 255>;
using I8 = NarrowInteger<1, -128, 127>;
using U16 = NarrowInteger<2, 0, 65535>;
using I16 = NarrowInteger<2, -32768, 32767>;

/// Encodes four U8 samples into a word. Newer GPUs round, clip and pack two of them in one instruction.
PIXWELD_DEVICE Word encode_bytes(float a, float b, float c, float d) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 860
    Word word;
    asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, 0;"
        : "=r"(word)
        : "r"(__float2int_rn(d)), "r"(__float2int_rn(c)));
    asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %0;"
        : "+r"(word)
        : "r"(__float2int_rn(b)), "r"(__float2int_rn(a)));
    return word;
#else
    return permute_bytes(permute_bytes(U8::encode(a), U8::encode(b), 0x40),
                         permute_bytes(U8::encode(c), U8::encode(d), 0x40), 0x5410);
#endif
}

struct F16 : NarrowSample<2> {
    static PIXWELD_DEVICE float decode(Word raw) {
#if defined(__CUDACC__)
        float value;
        asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(static_cast<unsigned short>(raw)));
        return value;
#else
        return half_to_float(raw);
#endif
    }
    static PIXWELD_DEVICE Word encode(float value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
        // This avoids cvt.rn.f16.f32. If the low byte of its 16-bit result is stored, the assembler of CUDA
        // 13.0 converts the value to an integer instead of taking its bits.
        Word pair;
        asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(0.0F), "f"(value));
        return pair;
#else
        return float_to_half(value);
#endif
    }
};

/// The base of the sample types of four bytes.
struct WordSample {
    using Raw = Word;
    static constexpr int size = 4;

    template <int Total>
    static PIXWELD_DEVICE Raw get(const Bytes<Total>& bytes, int n) {
        return bytes.words[n];
    }
    template <int Total>
    static PIXWELD_DEVICE void put(Bytes<Total>& bytes, int n, Raw raw) {
        bytes.words[n] = raw;
    }
};

struct U32 : WordSample {
    static PIXWELD_DEVICE float decode(Raw raw) { return static_cast<float>(raw); }
    static PIXWELD_DEVICE Raw encode(float value) {
#if defined(__CUDACC__)
        return value > 0 ? __float2uint_rn(value) : 0;
#else
        return value >= 0x1p32F ? ~Raw{0} : value > 0 ? static_cast<Raw>(__builtin_rintf(value)) : 0;
#endif
    }
};

struct I32 : WordSample {
    static PIXWELD_DEVICE float decode(Raw raw) { return static_cast<float>(static_cast<int>(raw)); }
    static PIXWELD_DEVICE Raw encode(float value) {
        if (is_nan(value)) return 0;
#if defined(__CUDACC__)
        return static_cast<Raw>(__float2int_rn(value));
#else
        if (value >= 0x1p31F) return ~sign_bit;
        return static_cast<Raw>(static_cast<int>(__builtin_rintf(at_least(value, -0x1p31F))));
#endif
    }
};

struct F32 : WordSample {
    static PIXWELD_DEVICE float decode(Raw raw) { return from_bits(raw); }
    static PIXWELD_DEVICE Raw encode(float value) { return bits_of(value); }
};

struct F64 {
    using Raw = Address;
    static constexpr int size = 8;

    template <int Total>
    static PIXWELD_DEVICE Raw get(const Bytes<Total>& bytes, int n) {
        return Raw{bytes.words[2 * n + 1]} << 32 | bytes.words[2 * n];
    }
    template <int Total>
    static PIXWELD_DEVICE void put(Bytes<Total>& bytes, int n, Raw raw) {
        bytes.words[2 * n] = Word(raw);
        bytes.words[2 * n + 1] = Word(raw >> 32);
    }
    static PIXWELD_DEVICE float decode(Raw raw) {
        return static_cast<float>(double_from_words(Word(raw), Word(raw >> 32)));
    }
    static PIXWELD_DEVICE Raw encode(float value) { return bits_of_double(value); }
};

/// The same result as decode(get(bytes, n)). For U8 and U16 it takes one instruction instead of two, but a
/// slow one, which pays if several other instructions come between two conversions.
template <class Sample, int Total>
PIXWELD_DEVICE float convert_sample(const Bytes<Total>& bytes, int n) {
#if defined(__CUDACC__)
    if constexpr (is_same<Sample, U8> || is_same<Sample, U16>) {
        constexpr int bits = 8 * Sample::size;
        float value;
        // Only in this form does the assembler fold the choice of bytes into the conversion.
        asm("{ .reg .b32 code; bfe.u32 code, %1, %2, %3; cvt.rn.f32.u32 %0, code; }"
            : "=f"(value)
            : "r"(bytes.words[n * bits / 32]), "r"(n * bits % 32), "n"(bits));
        return value;
    }
#endif
    return Sample::decode(Sample::get(bytes, n));
}

/// Loads one sample from any address.
template <class Sample>
PIXWELD_DEVICE typename Sample::Raw load_sample(const Byte* address) {
    Bytes<Sample::size> bytes;
    if (address_of(address) % bytes.alignment == 0) {
        bytes.load_aligned(address);
    } else {
        bytes.load_part(address, 0, Sample::size);
    }
    return Sample::get(bytes, 0);
}

/// Stores one sample at any address.
template <class Sample>
PIXWELD_DEVICE void store_sample(Byte* address, typename Sample::Raw raw) {
    Bytes<Sample::size> bytes;
    Sample::put(bytes, 0, raw);
    if (address_of(address) % bytes.alignment == 0) {
        bytes.store_aligned(address);
    } else {
        bytes.store_part(address, 0, Sample::size);
    }
}

}  // namespace pixweld::device
