#include "codecs/npy/samples.hpp"

#include <fmt/format.h>

#include <limits>
#include <utility>

#include "codecs/raster.hpp"
#include "core/text.hpp"

namespace pixweld::npy {
namespace {

/// Whether a double holds `value` exactly: its set bits must lie within the width of the significand.
template <class Integer>
bool fits_double(Integer value) {
    const auto bits = static_cast<std::uint64_t>(value);
    const std::uint64_t magnitude = std::cmp_less(value, 0) ? 0 - bits : bits;
    return std::countl_zero(magnitude) + std::countr_zero(magnitude) >=
           64 - std::numeric_limits<double>::digits;
}

}  // namespace

Dtype Dtype::parse(std::string_view type) {
    Dtype dtype;
    if (type.starts_with('<')) dtype.order = std::endian::little;
    if (type.starts_with('>')) dtype.order = std::endian::big;
    if (type.find_first_of("<>|=") == 0) type.remove_prefix(1);
    if (type.empty()) return dtype;
    dtype.kind = type[0];
    dtype.size = parse_exactly<std::size_t>(type.substr(1)).value_or(0);
    if (dtype.size > 32) dtype.size = 0;
    return dtype;
}

std::string Dtype::name() const {
    if (size > 0 && has_substring("uif", {&kind, 1})) return fmt::format("{}{}", kind, 8 * size);
    switch (kind) {
        case 'b': return size == 1 ? "bool" : "unknown";
        case 'c': return "complex";
        case 'O': return "object";
        case 'S':
        case 'U': return "string";
        case 'M': return "datetime";
        case 'm': return "timedelta";
        case 'V': return "void";
        default: return "unknown";
    }
}

std::optional<SampleType> Dtype::type() const {
    if (kind == 'b' && size == 1) return SampleType::u8;
    using enum SampleType;
    for (const SampleType candidate : {u8, i8, u16, i16, u32, i32, f16, f32, f64}) {
        if (to_string(candidate) == name()) return candidate;
    }
    return std::nullopt;
}

Samples::Samples(const platform::File& file, std::uint64_t start, Dtype dtype, std::uint64_t count)
    : file_(file),
      start_(start),
      dtype_(dtype),
      type_(dtype.is_64_bit_integer() ? type_of_64_bit_integers(count) : dtype.type()) {}

void Samples::read_stored(std::uint64_t first, std::span<std::byte> stored) const {
    raster::read_exactly(file_, start_ + first * dtype_.size, stored);
    raster::reorder(stored, dtype_.size, dtype_.order);
}

template <class Visit>
void Samples::for_each_64_bit_integer(std::uint64_t first, std::uint64_t count, Visit visit) const {
    std::vector<std::uint64_t> piece;
    for (std::uint64_t done = 0; done < count; done += piece.size()) {
        piece.resize(std::min<std::uint64_t>(count - done, 8192));
        read_stored(first + done, std::as_writable_bytes(std::span(piece)));
        for (const std::uint64_t value : piece)
            dtype_.kind == 'i' ? visit(static_cast<std::int64_t>(value)) : visit(value);
    }
}

/// Chooses among i32, u32 and f64, not the narrowest type that would do: steps clip to the type, so similar
/// arrays should get the same one.
std::optional<SampleType> Samples::type_of_64_bit_integers(std::uint64_t count) const {
    bool as_signed = dtype_.kind == 'i';
    bool as_unsigned = true;
    bool as_double = true;
    for_each_64_bit_integer(0, count, [&](auto value) {
        as_signed = as_signed && std::in_range<std::int32_t>(value);
        as_unsigned = as_unsigned && std::in_range<std::uint32_t>(value);
        as_double = as_double && fits_double(value);
    });
    if (!as_double) return std::nullopt;
    return as_signed ? SampleType::i32 : as_unsigned ? SampleType::u32 : SampleType::f64;
}

void Samples::read(std::uint64_t first, std::uint64_t count, std::byte* samples) const {
    if (dtype_.is_64_bit_integer()) {
        const bool as_double = type_ == SampleType::f64;
        return for_each_64_bit_integer(first, count, [&](auto value) {
            as_double ? raster::store(samples, static_cast<double>(value))
                      : raster::store(samples, static_cast<std::uint32_t>(value));
            samples += as_double ? 8 : 4;
        });
    }
    const std::span stored(samples, count * dtype_.size);
    read_stored(first, stored);
    if (dtype_.kind != 'b') return;
    for (std::byte& sample : stored) sample = sample == std::byte{0} ? std::byte{0} : std::byte{255};
}

}  // namespace pixweld::npy
