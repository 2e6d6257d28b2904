// The machine operations that device code needs. Each has a CUDA version, and a portable version with which a
// host compiler builds the same code for the CPU backend and the emulator.
//
// No header that all.hpp reaches may include anything from outside pixweld/device: a single standard header
// would make NVRTC ten times slower.
#pragma once

#if defined(__CUDACC__)
#define PIXWELD_DEVICE __device__ __forceinline__
#define PIXWELD_CONSTEXPR __host__ __device__ constexpr
#define PIXWELD_UNROLL _Pragma("unroll")
#define PIXWELD_NO_UNROLL _Pragma("unroll 1")
#define PIXWELD_PRAGMA(text) _Pragma(#text)
#define PIXWELD_UNROLL_BY(count) PIXWELD_PRAGMA(unroll count)
#else
#ifndef PIXWELD_DEVICE
#define PIXWELD_DEVICE inline __attribute__((always_inline))
#endif
#define PIXWELD_CONSTEXPR constexpr
#define PIXWELD_UNROLL
#define PIXWELD_NO_UNROLL
#define PIXWELD_UNROLL_BY(count)
#endif

namespace pixweld::device {

// Integers of 8, 32 and 64 bits. `Address` serves for any unsigned 64-bit value, and `Offset` for distances
// in bytes or pixels that may not fit in an int.
using Byte = unsigned char;
using Word = unsigned int;
using Address = unsigned long long;
using Offset = long long;

template <class A, class B>
inline constexpr bool is_same = false;
template <class A>
inline constexpr bool is_same<A, A> = true;

template <bool First, class A, class B>
struct Choice {
    using Type = A;
};
template <class A, class B>
struct Choice<false, A, B> {
    using Type = B;
};
/// The equivalent of std::conditional_t.
template <bool First, class A, class B>
using Either = typename Choice<First, A, B>::Type;

/// Nibble n of `selector` picks byte n of the result from the eight bytes of `low` and `high`.
PIXWELD_DEVICE Word permute_bytes(Word low, Word high, Word selector) {
#if defined(__CUDACC__)
    return __byte_perm(low, high, selector);
#else
    const Address both = Address{high} << 32 | low;
    Word result = 0;
    for (int n = 0; n < 4; ++n) result |= Word{Byte(both >> 8 * (selector >> 4 * n & 7))} << 8 * n;
    return result;
#endif
}

/// The 32 bits that start `shift` bits (under 32) into `low`, continuing into `high`.
PIXWELD_DEVICE Word funnel_shift(Word low, Word high, Word shift) {
#if defined(__CUDACC__)
    return __funnelshift_r(low, high, shift);
#else
    return Word((Address{high} << 32 | low) >> shift);
#endif
}

/// The population count.
PIXWELD_DEVICE int count_ones(Word word) {
#if defined(__CUDACC__)
    return __popc(word);
#else
    return __builtin_popcount(word);
#endif
}

/// Whether `condition` holds in any active thread of the warp. It lets the warp take one branch together, so
/// that branch must also be correct for the threads whose condition is false.
PIXWELD_DEVICE bool is_true_in_any_lane(bool condition) {
#if defined(__CUDACC__)
    return __any_sync(__activemask(), condition) != 0;
#else
    return condition;
#endif
}

PIXWELD_DEVICE double double_from_words(Word low, Word high) {
#if defined(__CUDACC__)
    return __hiloint2double(int(high), int(low));
#else
    return __builtin_bit_cast(double, Address{high} << 32 | low);
#endif
}

PIXWELD_DEVICE Address bits_of_double(double value) {
#if defined(__CUDACC__)
    return Address(__double_as_longlong(value));
#else
    return __builtin_bit_cast(Address, value);
#endif
}

PIXWELD_DEVICE Address address_of(const void* pointer) { return reinterpret_cast<Address>(pointer); }

/// Hides an address from the optimiser, which would otherwise split it up and add its parts again at every
/// use.
template <class Element>
PIXWELD_DEVICE Element* opaque(Element* address) {
#if defined(__CUDACC__)
    asm("" : "+l"(address));
#endif
    return address;
}

/// Hides a sum from the optimiser, which would otherwise convert it at every exit of the loop that computes
/// it, and so hold it in two registers.
PIXWELD_DEVICE float opaque(float value) {
#if defined(__CUDACC__)
    asm volatile("" : "+f"(value));
#endif
    return value;
}

/// Prefetches global memory into the L2 cache.
PIXWELD_DEVICE void prefetch([[maybe_unused]] const Byte* address) {
#if defined(__CUDACC__)
    asm volatile("prefetch.global.L2 [%0];" ::"l"(__cvta_generic_to_global(address)));
#endif
}

/// Words that are loaded or stored by one instruction. The alignment also lets a sanitizer catch an address
/// that a GPU would fault on.
template <int Count>
struct alignas(4 * Count) AlignedWords {
    Word words[Count];
};

// Loads and stores of `Count` words (1, 2 or 4) of global memory in one instruction. The address must be
// aligned to their total size. They are written in assembly because the compiler splits some of them, and a
// split store takes twice as long.
//
// An `Early` load stays where it is written. The assembler moves any other load past the exits of a loop, to
// just before its first use.
#if defined(__CUDACC__)
#define PIXWELD_LOAD(type, ...)                                                                         \
    if constexpr (Early) {                                                                              \
        asm volatile("ld.relaxed.cta.global." type:__VA_ARGS__                                          \
                     : "l"(__cvta_generic_to_global(source))                                            \
                     : "memory");                                                                       \
    } else {                                                                                            \
        asm volatile("ld.global." type:__VA_ARGS__ : "l"(__cvta_generic_to_global(source)) : "memory"); \
    }

template <int Count, bool Early = false>
PIXWELD_DEVICE void load_words(const Byte* source, Word* words) {
    if constexpr (Count == 1) {
        PIXWELD_LOAD("b32 %0, [%1];", "=r"(words[0]))
    } else if constexpr (Count == 2) {
        PIXWELD_LOAD("v2.b32 {%0, %1}, [%2];", "=r"(words[0]), "=r"(words[1]))
    } else {
        PIXWELD_LOAD("v4.b32 {%0, %1, %2, %3}, [%4];", "=r"(words[0]), "=r"(words[1]), "=r"(words[2]),
                     "=r"(words[3]))
    }
}

/// Loads 16 bits from an even address into the low half of `word`.
template <bool Early>
PIXWELD_DEVICE void load_half_word(const Byte* source, Word& word) {
    PIXWELD_LOAD("u16 %0, [%1];", "=r"(word))
}
#undef PIXWELD_LOAD

template <int Count>
PIXWELD_DEVICE void store_words(Byte* target, const Word* words) {
    const Address global = __cvta_generic_to_global(target);
    if constexpr (Count == 1) {
        asm volatile("st.global.b32 [%0], %1;" ::"l"(global), "r"(words[0]) : "memory");
    } else if constexpr (Count == 2) {
        asm volatile("st.global.v2.b32 [%0], {%1, %2};" ::"l"(global), "r"(words[0]), "r"(words[1])
                     : "memory");
    } else {
        asm volatile("st.global.v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(global), "r"(words[0]), "r"(words[1]),
                     "r"(words[2]), "r"(words[3])
                     : "memory");
    }
}
#else
template <int Count, bool Early = false>
PIXWELD_DEVICE void load_words(const Byte* source, Word* words) {
    for (int n = 0; n < Count; ++n) words[n] = reinterpret_cast<const AlignedWords<Count>*>(source)->words[n];
}

template <bool Early>
PIXWELD_DEVICE void load_half_word(const Byte* source, Word& word) {
    word = *reinterpret_cast<const unsigned short*>(source);
}

template <int Count>
PIXWELD_DEVICE void store_words(Byte* target, const Word* words) {
    for (int n = 0; n < Count; ++n) reinterpret_cast<AlignedWords<Count>*>(target)->words[n] = words[n];
}
#endif

// Copies of `Count` words from global to shared memory, which are asynchronous on compute capability 8.0 and
// later. `commit_async_copies` closes a group of copies, and `wait_for_async_copies` returns once at most the
// latest `Groups` groups are unfinished.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
inline constexpr bool has_async_copies = true;

template <int Count>
PIXWELD_DEVICE void start_async_copy(const Byte* source, Word* target) {
    // The copy goes through the L1 cache. Bypassing it made rows that start inside a sector 10% slower.
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(Word(__cvta_generic_to_shared(target))),
                 "l"(__cvta_generic_to_global(source)), "n"(4 * Count)
                 : "memory");
}
PIXWELD_DEVICE void commit_async_copies() { asm volatile("cp.async.commit_group;" ::: "memory"); }
template <int Groups>
PIXWELD_DEVICE void wait_for_async_copies() {
    asm volatile("cp.async.wait_group %0;" ::"n"(Groups) : "memory");
}
#else
#if defined(__CUDACC__)
inline constexpr bool has_async_copies = false;
#else
inline constexpr bool has_async_copies = true;  // So that the emulator runs the same code as newer GPUs.
#endif

template <int Count>
PIXWELD_DEVICE void start_async_copy(const Byte* source, Word* target) {
    load_words<Count>(source, target);
}
PIXWELD_DEVICE void commit_async_copies() {}
template <int Groups>
PIXWELD_DEVICE void wait_for_async_copies() {}
#endif

}  // namespace pixweld::device
