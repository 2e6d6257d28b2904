// The minimum and maximum of floats and of packed integers, and sorting networks built from them.
//
// The compiler removes every comparison that the ranks in use do not depend on, which turns a sorting network
// into a selection network.
#pragma once

#include "pixweld/device/formats/samples.hpp"

namespace pixweld::device {

// Minimum and maximum with -0 below +0. The result is NaN if either input is. Every rank depends on all
// inputs, so a NaN anywhere in a window reaches the result.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
PIXWELD_DEVICE float lower(float a, float b) {
    asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
}
PIXWELD_DEVICE float higher(float a, float b) {
    asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
}
#elif defined(__CUDACC__)
PIXWELD_DEVICE float lower(float a, float b) { return a != a || b != b ? add(a, b) : fminf(a, b); }
PIXWELD_DEVICE float higher(float a, float b) { return a != a || b != b ? add(a, b) : fmaxf(a, b); }
#else
PIXWELD_DEVICE float lower(float a, float b) { return is_nan(b) ? b : minimum(a, b); }
PIXWELD_DEVICE float higher(float a, float b) { return is_nan(b) ? b : maximum(a, b); }
#endif

/// Two integer samples in the halves of a word, so that one instruction compares both. An 8-bit sample fills
/// both bytes of its half, which preserves the order and takes only one instruction to arrange.
template <class Sample>
struct Pair {
    Word halves;

    /// Packs two floats whose values are integers of type `Sample`.
    static PIXWELD_DEVICE Pair of(float low, float high) {
        return {permute_bytes(bits_of(add(low, rounding_bias)), bits_of(add(high, rounding_bias)),
                              Sample::size == 1 ? 0x4400 : 0x5410)};
    }

    PIXWELD_DEVICE float sample(int half) const {
        return convert_sample<Sample>(Bytes<4>{{halves}}, half * 2 / Sample::size);
    }
};

/// The minimum or the maximum of each half.
template <bool Higher, class Sample>
PIXWELD_DEVICE Pair<Sample> extreme(Pair<Sample> a, Pair<Sample> b) {
    constexpr bool is_signed = Sample::lowest < 0;
#if defined(__CUDACC__)
    if constexpr (is_signed)
        return {Higher ? __vmaxs2(a.halves, b.halves) : __vmins2(a.halves, b.halves)};
    else
        return {Higher ? __vmaxu2(a.halves, b.halves) : __vminu2(a.halves, b.halves)};
#else
    const auto pick = [&](Word half) {
        const Word flip = is_signed ? 0x80008000 : 0;
        return ((((a.halves ^ flip) & half) < ((b.halves ^ flip) & half)) == Higher ? b : a).halves & half;
    };
    return {pick(0xffff) | pick(0xffff0000)};
#endif
}

template <class Sample>
PIXWELD_DEVICE Pair<Sample> lower(Pair<Sample> a, Pair<Sample> b) {
    return extreme</*Higher=*/false>(a, b);
}
template <class Sample>
PIXWELD_DEVICE Pair<Sample> higher(Pair<Sample> a, Pair<Sample> b) {
    return extreme</*Higher=*/true>(a, b);
}

template <class Value>
PIXWELD_DEVICE Value lowest(Value a, Value b, Value c) {
    return lower(lower(a, b), c);
}
template <class Value>
PIXWELD_DEVICE Value highest(Value a, Value b, Value c) {
    return higher(higher(a, b), c);
}
/// The median of three.
template <class Value>
PIXWELD_DEVICE Value middle(Value a, Value b, Value c) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    // With three-operand min and max, the sum minus both extremes is cheaper. Carries between the halves
    // cancel.
    if constexpr (requires { a.halves; }) {
        return {a.halves + b.halves + c.halves - lowest(a, b, c).halves - highest(a, b, c).halves};
    } else
#endif
        return higher(lower(a, b), lower(higher(a, b), c));
}

/// A short list of values in registers, which the sorting networks work on.
template <class Value, int Size>
struct Keys {
    Value values[Size > 0 ? Size : 1];

    PIXWELD_DEVICE Value& operator[](int n) { return values[n]; }
    PIXWELD_DEVICE Value operator[](int n) const { return values[n]; }

    /// `Count` of the values, starting at `First` and `Step` apart.
    template <int First, int Count, int Step = 1>
    PIXWELD_DEVICE Keys<Value, Count> part() const {
        Keys<Value, Count> result = {};
        PIXWELD_UNROLL
        for (int n = 0; n < Count; ++n) result[n] = values[First + n * Step];
        return result;
    }
};

#if defined(__CUDACC__)
/// 1 and -1, hidden from the compiler so that it really multiplies by them.
static __constant__ Word opaque_signs[2] = {1, ~0U};
#endif

/// Sorts two values. `Both` says that both results will be used. Comparisons run at half rate, so the higher
/// of two Pairs is then computed on the idle multiplier, as the sum minus the lower. Carries between the
/// halves cancel.
template <bool Both, class Value>
PIXWELD_DEVICE Keys<Value, 2> in_order(Value a, Value b) {
    const Value low = lower(a, b);
#if defined(__CUDACC__)
    if constexpr (Both && requires { a.halves; }) {
        return {{low, {low.halves * opaque_signs[1] + (a.halves * opaque_signs[0] + b.halves)}}};
    } else
#endif
        return {{low, higher(a, b)}};
}

/// Batcher's odd-even merge of two sorted lists of any lengths. `All` says that every element of the result
/// will be used.
template <bool All, class Value, int A, int B>
PIXWELD_DEVICE Keys<Value, A + B> merged(const Keys<Value, A>& a, const Keys<Value, B>& b) {
    if constexpr (A == 0) {
        return b;
    } else if constexpr (B == 0) {
        return a;
    } else if constexpr (A + B == 2) {
        return in_order<All>(a[0], b[0]);
    } else {
        constexpr int odds = A / 2 + B / 2;
        constexpr int evens = A + B - odds;
        const auto even =
            merged<All>(a.template part<0, (A + 1) / 2, 2>(), b.template part<0, (B + 1) / 2, 2>());
        const auto odd = merged<All>(a.template part<1, A / 2, 2>(), b.template part<1, B / 2, 2>());
        Keys<Value, A + B> result;
        result[0] = even[0];
        if constexpr (evens != odds + 1) result[A + B - 1] = evens == odds ? odd[odds - 1] : even[evens - 1];
        PIXWELD_UNROLL
        for (int n = 0; n < (A + B - 1) / 2; ++n) {
            const Keys<Value, 2> two = in_order<All>(odd[n], even[n + 1]);
            result[2 * n + 1] = two[0];
            result[2 * n + 2] = two[1];
        }
        return result;
    }
}

/// A merge sort, in ascending order. For `All` see `merged`.
template <bool All = true, class Value, int Size>
PIXWELD_DEVICE Keys<Value, Size> sorted(const Keys<Value, Size>& keys) {
    if constexpr (Size == 1) {
        return keys;
    } else if constexpr (Size == 3) {
        return {{lowest(keys[0], keys[1], keys[2]), middle(keys[0], keys[1], keys[2]),
                 highest(keys[0], keys[1], keys[2])}};
    } else {
        return merged<All>(sorted<All>(keys.template part<0, Size / 2>()),
                           sorted<All>(keys.template part<Size / 2, Size - Size / 2>()));
    }
}

/// The median of the union of two sorted lists, of which `few` is the shorter.
template <class Value, int Many, int Few>
PIXWELD_DEVICE Value median_of(const Keys<Value, Many>& many, const Keys<Value, Few>& few) {
    constexpr int rank = (Many + Few) / 2;
    Value result = many[rank];
    PIXWELD_UNROLL
    for (int n = 0; n < Few; ++n) result = lower(result, higher(many[rank - 1 - n], few[n]));
    return result;
}

}  // namespace pixweld::device
