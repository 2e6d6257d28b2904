#include "codecs/tiff/samples.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "codecs/raster.hpp"

namespace pixweld::tiff {
namespace {

static_assert(std::endian::native == std::endian::little);

/// Calls `use` with the bytes as a span of unsigned integers of `size` bytes.
template <class Use>
void as_integers(std::span<std::byte> bytes, int size, Use use) {
    const auto view = [&]<class Integer>(Integer /*example*/) {
        use(std::span(reinterpret_cast<Integer*>(bytes.data()), bytes.size() / sizeof(Integer)));
    };
    if (size == 1) view(std::uint8_t{});
    if (size == 2) view(std::uint16_t{});
    if (size == 4) view(std::uint32_t{});
    if (size == 8) view(std::uint64_t{});
}

/// A prefix sum for each channel. It keeps the sums in registers, so that none waits for the previous store.
template <class Integer, std::size_t... Channel>
void accumulate_few(std::span<Integer> values, std::index_sequence<Channel...> /*channels*/) {
    std::array<Integer, sizeof...(Channel)> sums{};
    for (Integer *pixel = values.data(), *end = pixel + values.size(); pixel < end; pixel += sums.size())
        ((pixel[Channel] = sums[Channel] += pixel[Channel]), ...);
}

template <class Sample>
void unpack_integers(const std::byte* packed, int bits, std::span<Sample> samples) {
    if (sizeof(Sample) == 1 && bits == 1) {
        for (; samples.size() >= 8; samples = samples.subspan(8)) {
            // The product has a copy of the byte every 9 bits, which puts one bit at the top of each byte.
            const std::uint64_t spread =
                (std::to_integer<std::uint64_t>(*packed++) * 0x8040201008040201U >> 7) & 0x0101010101010101U;
            std::memcpy(samples.data(), &spread, 8);
        }
    }
    using Wide = std::conditional_t<std::is_signed_v<Sample>, std::int64_t, std::uint64_t>;
    std::uint64_t bit_buffer = 0;
    int buffered_bits = 0;
    for (Sample& sample : samples) {
        for (; buffered_bits < bits; buffered_bits += 8)
            bit_buffer = bit_buffer << 8 | std::to_integer<std::uint64_t>(*packed++);
        sample = static_cast<Sample>(static_cast<Wide>(bit_buffer << (64 - buffered_bits)) >> (64 - bits));
        buffered_bits -= bits;
    }
}

/// Floats of 16 and 24 bits differ only in the widths of their fields.
struct ShortFloat {
    explicit ShortFloat(int bits)
        : fraction_bits(bits == 16 ? 10 : 16), max_exponent(bits == 16 ? 31 : 127) {}

    float value_of(std::uint32_t bits) const {
        const auto fraction = static_cast<int>(bits & ((1U << fraction_bits) - 1));
        const auto exponent = static_cast<int>(bits >> fraction_bits) & max_exponent;
        const float size =
            exponent == max_exponent
                ? (fraction == 0 ? INFINITY : NAN)
                : std::ldexp(static_cast<float>(exponent == 0 ? fraction : fraction | 1 << fraction_bits),
                             std::max(exponent, 1) - max_exponent / 2 - fraction_bits);
        return static_cast<int>(bits >> fraction_bits) > max_exponent ? -size : size;
    }

    int fraction_bits;
    int max_exponent;  ///< The exponent of infinity.
};

/// The bits of the nearest f16, by binary search: the bit patterns of positive values are ordered like the
/// values.
std::uint16_t nearest_half(double value) {
    if (std::isnan(value)) return 0x7e00;
    const ShortFloat half(16);
    std::uint32_t bits = 0;
    for (std::uint32_t step = 0x4000; step > 0; step /= 2) {
        if (half.value_of(bits + step) <= std::abs(value)) bits += step;
    }
    const double middle = (double{half.value_of(bits)} + half.value_of(bits + 1)) / 2;
    if (std::abs(value) > middle || (std::abs(value) == middle && bits % 2 == 1)) ++bits;
    return static_cast<std::uint16_t>(std::signbit(value) ? bits | 0x8000 : bits);
}

}  // namespace

void fill_samples(SampleType type, std::byte* samples, std::int64_t count, double value) {
    if (type == SampleType::f16) value = nearest_half(value);
    with_samples(type, samples, count, [value]<class Sample>(std::span<Sample> row) {
        std::ranges::fill(row, static_cast<Sample>(value));
    });
}

void swap_bytes(std::span<std::byte> samples, int sample_size) {
    if (sample_size == 1) return;
    if (sample_size == 3) {
        for (std::size_t n = 0; n < samples.size(); n += 3) std::swap(samples[n], samples[n + 2]);
    }
    raster::reorder(samples, static_cast<std::size_t>(sample_size), std::endian::big);
}

void undo_horizontal_predictor(std::span<std::byte> row, int sample_size, int channels) {
    as_integers(row, sample_size, [stride = static_cast<std::size_t>(channels)](auto values) {
        if (stride == 1) return accumulate_few(values, std::make_index_sequence<1>());
        if (stride == 3) return accumulate_few(values, std::make_index_sequence<3>());
        if (stride == 4) return accumulate_few(values, std::make_index_sequence<4>());
        for (std::size_t n = stride; n < values.size(); ++n) values[n] += values[n - stride];
    });
}

// The predictor stores the most significant bytes of all of a row's samples, then all the next bytes, and so
// on.
void undo_float_predictor(std::span<std::byte> row, int sample_size, int channels, std::byte* scratch) {
    undo_horizontal_predictor(row, 1, channels);
    std::ranges::copy(row, scratch);
    const auto size = static_cast<std::size_t>(sample_size);
    const std::size_t samples = row.size() / size;
    for (std::size_t part = 0; part < size; ++part) {
        for (std::size_t n = 0; n < samples; ++n)
            row[n * size + size - 1 - part] = scratch[part * samples + n];
    }
}

void unpack(const std::byte* packed, int bits, SampleType type, std::byte* samples, std::int64_t count) {
    with_samples(type, samples, count, [&]<class Sample>(std::span<Sample> row) {
        if constexpr (std::is_integral_v<Sample>) {
            unpack_integers(packed, bits, row);
        } else {
            const ShortFloat format(bits);
            for (Sample& sample : row) {
                std::uint32_t stored = 0;
                std::memcpy(&stored, packed, static_cast<std::size_t>(bits / 8));
                packed += bits / 8;
                sample = format.value_of(stored);
            }
        }
    });
}

}  // namespace pixweld::tiff
