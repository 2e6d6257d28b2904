#include "core/nodata.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/formats.hpp"
#include "core/text.hpp"
#include "pixweld/device/lane.hpp"

namespace pixweld {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

double lowest_stored_value(const Format& format) {
    return is_signed_integer(format.type) ? -white_of(format.type) - 1 : 0;
}

/// The next sample of a float type from `value`, toward `goal`.
double next_sample(double value, double goal, SampleType type) {
    if (type == SampleType::f64) return std::nextafter(value, goal);
    if (type == SampleType::f32) return std::nextafter(static_cast<float>(value), static_cast<float>(goal));
    if (value == goal) return value;
    if (value == 0) return std::copysign(0x1p-24, goal);  // The smallest f16.
    const device::Bits bits = device::float_to_half(static_cast<float>(value));
    return device::half_to_float((value > 0) == (goal > 0) ? bits + 1 : bits - 1);
}

/// GDAL's test of whether a sample equals the nodata value. GDAL uses float32's epsilon for doubles too. If
/// nodata is near the type's limit, the sum overflows, and every large enough sample of the same sign passes.
template <class Float>
bool gdal_masks(Float sample, Float nodata) {
    return std::abs(sample - nodata) < std::numeric_limits<float>::epsilon() * std::abs(sample + nodata) * 2;
}

/// Bisects for the sample farthest from the nodata value `inside`, toward `outside`, that GDAL still masks.
/// Neither may be negative.
template <class Float>
Float last_masked(Float inside, Float outside) {
    const Float nodata = inside;
    if (gdal_masks(outside, nodata)) return outside;
    while (std::nextafter(inside, outside) != outside) {
        const Float middle = std::midpoint(inside, outside);
        (gdal_masks(middle, nodata) ? inside : outside) = middle;
    }
    return inside;
}

/// The samples that GDAL masks. Both ends are found for the magnitude of `nodata`, and then given its sign.
template <class Float>
NodataRange float_range(Float nodata) {
    if (nodata == 0) return {nodata, -0.0, 0.0};
    if (!std::isnormal(nodata)) return {nodata};
    constexpr Float largest = std::numeric_limits<Float>::max();
    const Float size = std::abs(nodata);
    const Float beyond = size > largest / 2 ? largest : size * Float{1.001F};
    const double least = last_masked<Float>(size, 0);
    const double greatest = size == beyond ? size : last_masked(size, beyond);
    return nodata > 0 ? NodataRange{nodata, least, greatest} : NodataRange{nodata, -greatest, -least};
}

}  // namespace

std::optional<double> parse_nodata(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    text = text.substr(0, text.find_last_not_of(blanks) + 1);
    if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
    // Older Windows programs print NaN and infinity in these forms.
    if (has_substring(text, "1.#QNAN") || has_substring(text, "1.#IND")) return std::nan("");
    if (has_substring(text, "1.#INF")) return text.starts_with('-') ? -infinity : infinity;
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (end != text.data() + text.size()) return std::nullopt;
    // The largest double, printed with 15 digits, rounds up to a number that no double holds.
    if (error == std::errc::result_out_of_range && has_substring(text, "1.79769313486232"))
        return text.starts_with('-') ? std::numeric_limits<double>::lowest()
                                     : std::numeric_limits<double>::max();
    return error == std::errc() ? std::optional(value) : std::nullopt;
}

std::optional<double> as_sample(double value, const Format& format) {
    if (!is_float(format.type)) {
        const bool is_representable = value == std::floor(value) && value >= lowest_stored_value(format) &&
                                      value <= highest_stored_value(format);
        return is_representable ? std::optional(value + 0.0) : std::nullopt;  // Adding 0 turns -0 into +0.
    }
    if (format.type == SampleType::f64 || !std::isfinite(value)) return value;
    constexpr double largest = std::numeric_limits<float>::max();
    // Values a little above the largest float are accepted, since it is often printed with too few digits.
    // 2^103 is half of the spacing of floats there.
    if (std::abs(value) >= largest + 0x1p103) return std::nullopt;
    auto sample = static_cast<float>(std::clamp(value, -largest, largest));
    if (format.type == SampleType::f16) sample = device::half_to_float(device::float_to_half(sample));
    if (std::isinf(sample) || (sample == 0 && value != 0)) return std::nullopt;
    return sample;
}

std::optional<double> stored_nodata(const Format& format) {
    return format.nodata ? as_sample(*format.nodata, format) : std::nullopt;
}

std::optional<NodataRange> nodata_range(const Format& format) {
    const std::optional<double> nodata = stored_nodata(format);
    if (!nodata) return std::nullopt;
    return format.type == SampleType::f64   ? float_range(*nodata)
           : format.type == SampleType::f32 ? float_range(static_cast<float>(*nodata))
                                            : NodataRange{*nodata};
}

bool float_distinguishes_nodata(const Format& format) {
    const std::optional<double> nodata = stored_nodata(format);
    return !nodata || !is_wide(format.type) || std::isnan(*nodata) ||
           (format.type != SampleType::f64 && std::abs(*nodata) < 0x1p22);
}

NodataNeighbours nodata_neighbours(const Format& format) {
    const auto [nodata, lowest, highest] = nodata_range(format).value();
    const bool floats = is_float(format.type);
    const double below = floats ? next_sample(lowest, -infinity, format.type) : nodata - 1;
    const double above = floats ? next_sample(highest, infinity, format.type) : nodata + 1;
    const auto usable = [&](double sample) { return std::isfinite(sample) && as_sample(sample, format); };
    return {usable(below) ? below : above, usable(above) ? above : below};
}

}  // namespace pixweld
