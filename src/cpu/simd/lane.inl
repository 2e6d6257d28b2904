// Implements the operations of pixweld/device/lane.hpp on SIMD vectors, so that the arithmetic which the GPU
// uses compiles for the CPU too. Included once for each instruction set.

namespace hn = hwy::HWY_NAMESPACE;

using device::AlphaMode;
using device::NodataPattern;
using device::Word;

inline constexpr hn::ScalableTag<float> floats;
inline constexpr hn::ScalableTag<std::uint32_t> words;
inline constexpr hn::ScalableTag<std::int32_t> integers;
inline constexpr std::size_t lanes = hn::MaxLanes(floats);

using FloatVector = hn::Vec<decltype(floats)>;
using WordVector = hn::Vec<decltype(words)>;
using Mask = hn::Mask<decltype(floats)>;

// The conversions are implicit so that the shared arithmetic can use a scalar where a vector is needed.
// NOLINTBEGIN(google-explicit-constructor)
struct Lane {
    Lane() = default;
    PIXWELD_DEVICE Lane(FloatVector values) : vector(values) {}
    PIXWELD_DEVICE Lane(float value) : vector(hn::Set(floats, value)) {}
    FloatVector vector;
};

struct Bits {
    PIXWELD_DEVICE Bits(WordVector values) : vector(values) {}
    PIXWELD_DEVICE Bits(Word value) : vector(hn::Set(words, value)) {}
    WordVector vector;
};
// NOLINTEND(google-explicit-constructor)

template <class Sample>
const Sample* as(const std::byte* bytes) {
    return reinterpret_cast<const Sample*>(bytes);
}
template <class Sample>
Sample* as(std::byte* bytes) {
    return reinterpret_cast<Sample*>(bytes);
}

PIXWELD_DEVICE Lane load(const float* values) { return hn::LoadU(floats, values); }
PIXWELD_DEVICE void store(Lane lane, float* values) { hn::StoreU(lane.vector, floats, values); }

/// Loads a value that is used several times. GCC would otherwise repeat the load for each use.
PIXWELD_DEVICE Lane load_once(const float* values) {
    Lane lane = load(values);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3
    asm("" : "+v"(lane.vector.raw));
#endif
    return lane;
}

PIXWELD_DEVICE Lane add(Lane a, Lane b) { return hn::Add(a.vector, b.vector); }
PIXWELD_DEVICE Lane subtract(Lane a, Lane b) { return hn::Sub(a.vector, b.vector); }
PIXWELD_DEVICE Lane multiply(Lane a, Lane b) { return hn::Mul(a.vector, b.vector); }
PIXWELD_DEVICE Lane negate(Lane x) { return hn::Neg(x.vector); }
PIXWELD_DEVICE Lane divide(Lane a, Lane b) { return hn::Div(a.vector, b.vector); }
PIXWELD_DEVICE Lane divide_moderate(Lane a, Lane b) { return divide(a, b); }

// Without hardware FMA, Highway's MulAdd rounds twice. Its portable Sqrt is only an estimate.
#if HWY_NATIVE_FMA
PIXWELD_DEVICE Lane multiply_add(Lane a, Lane b, Lane c) { return hn::MulAdd(a.vector, b.vector, c.vector); }
PIXWELD_DEVICE Lane square_root(Lane x) { return hn::Sqrt(x.vector); }
#else
HWY_NOINLINE Lane multiply_add(Lane a, Lane b, Lane c) {
    float values[3][lanes];
    store(a, values[0]);
    store(b, values[1]);
    store(c, values[2]);
    for (std::size_t n = 0; n < lanes; ++n) values[0][n] = std::fma(values[0][n], values[1][n], values[2][n]);
    return load(values[0]);
}
PIXWELD_DEVICE Lane square_root(Lane x) {
    float values[lanes];
    store(x, values);
    for (float& value : values) value = std::sqrt(value);
    return load(values);
}
#endif

PIXWELD_DEVICE Bits bits_of(Lane x) { return hn::BitCast(words, x.vector); }
PIXWELD_DEVICE Lane from_bits(Bits bits) { return hn::BitCast(floats, bits.vector); }

PIXWELD_DEVICE Mask less(Lane a, Lane b) { return hn::Lt(a.vector, b.vector); }
PIXWELD_DEVICE Mask equal(Lane a, Lane b) { return hn::Eq(a.vector, b.vector); }
PIXWELD_DEVICE Mask is_nan(Lane x) { return hn::IsNaN(x.vector); }
PIXWELD_DEVICE Lane choose(Mask mask, Lane yes, Lane no) {
    return hn::IfThenElse(mask, yes.vector, no.vector);
}

// Only on x86 are Max and Min defined to return their second operand for a NaN.
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3
PIXWELD_DEVICE Lane at_least(Lane x, Lane bound) { return hn::Max(x.vector, bound.vector); }
PIXWELD_DEVICE Lane at_most(Lane x, Lane bound) { return hn::Min(x.vector, bound.vector); }
#else
PIXWELD_DEVICE Lane at_least(Lane x, Lane bound) { return choose(less(bound, x), x, bound); }
PIXWELD_DEVICE Lane at_most(Lane x, Lane bound) { return choose(less(x, bound), x, bound); }
#endif

PIXWELD_DEVICE Lane saturate(Lane x) { return at_most(at_least(x, 0.0F), 1.0F); }

PIXWELD_DEVICE Bits operator+(Bits a, Bits b) { return hn::Add(a.vector, b.vector); }
PIXWELD_DEVICE Bits operator-(Bits a, Bits b) { return hn::Sub(a.vector, b.vector); }
PIXWELD_DEVICE Bits operator&(Bits a, Bits b) { return hn::And(a.vector, b.vector); }
PIXWELD_DEVICE Bits operator|(Bits a, Bits b) { return hn::Or(a.vector, b.vector); }
PIXWELD_DEVICE Bits operator^(Bits a, Bits b) { return hn::Xor(a.vector, b.vector); }

template <int Count>
PIXWELD_DEVICE Bits shift_left(Bits bits) {
    return hn::ShiftLeft<Count>(bits.vector);
}
template <int Count>
PIXWELD_DEVICE Bits shift_right(Bits bits) {
    return hn::ShiftRight<Count>(bits.vector);
}
