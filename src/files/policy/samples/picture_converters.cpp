#include "files/policy/samples/picture_converters.hpp"

#include <algorithm>

#include "core/formats.hpp"
#include "core/nodata.hpp"

namespace pixweld {
namespace {

/// The sum of a sample and its inverse.
double inversion_sum(const Format& format) { return is_signed_integer(format.type) ? -1 : white_of(format); }

}  // namespace

std::optional<double> inverted_nodata(const Format& format) {
    const std::optional<double> nodata = stored_nodata(format);
    return nodata && color_channels(format) == 1 ? inversion_sum(format) - *nodata : format.nodata;
}

PixelConverter inversion_converter(const Format& format, SampleType type, std::optional<double> nodata) {
    Format result = format;
    result.type = type;
    result.nodata = nodata;
    const double sum = inversion_sum(format);
    if (format.type == SampleType::u8 && format.channels == 1) {
        return {format, result, [top = static_cast<int>(sum)](const PixelSpan& pixels) {
                    std::transform(pixels.from, pixels.from + pixels.count, pixels.to,
                                   [top](std::byte code_value) {
                                       return static_cast<std::byte>(top - std::to_integer<int>(code_value));
                                   });
                }};
    }
    return numeric_converter(
        format, result,
        [sum, result, before = nodata_range(format), after = nodata_range(result)](
            const double* from, double* to, const PixelSpan& pixels) {
            std::copy_n(from, pixels.count * result.channels, to);
            for (std::size_t n = 0; n < pixels.count; ++n, to += result.channels) {
                const bool is_nodata = before && before->contains(*to);
                *to = sum - *to;
                // Nodata must stay nodata, and a valid sample must not become it.
                if (after && is_nodata) {
                    *to = after->value;
                } else if (after && after->contains(as_sample(*to, result).value_or(*to))) {
                    *to = nodata_neighbours(result).below;
                }
            }
        });
}

PixelConverter color_key_converter(const Format& format, std::vector<double> key) {
    const Format result{.type = format.type,
                        .channels = format.channels + 1,
                        .alpha = Alpha::straight,
                        .white = format.white};
    return numeric_converter(format, result,
                             [white = white_of(result), key = std::move(key)](const double* from, double* to,
                                                                              const PixelSpan& pixels) {
                                 for (std::size_t n = 0; n < pixels.count; ++n, from += key.size()) {
                                     to = std::copy_n(from, key.size(), to);
                                     *to++ = std::equal(key.begin(), key.end(), from) ? 0 : white;
                                 }
                             });
}

}  // namespace pixweld
