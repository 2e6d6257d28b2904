#include "files/policy/samples/masks.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "core/formats.hpp"
#include "core/nodata.hpp"
#include "core/samples.hpp"

namespace pixweld {
namespace {

constexpr std::uint8_t valid_pixel = 255;

/// The nodata value for masked samples in a float image, where NaN may be valid data. No real data is near
/// it. Its magnitude is below half of the largest float, beyond which a nodata value would match all large
/// samples.
constexpr double spare_float = -0x1.3c5a7ep125;

Format with_mask_channel(const Format& format) {
    return {.type = format.type, .channels = format.channels + 1};
}

/// A float format in which samples keep their numeric values, because white does not change.
Format float_format(Format format, SampleType type, double nodata) {
    format.white = white_of(format);
    format.bits = 0;
    format.type = type;
    format.nodata = nodata;
    return format;
}

}  // namespace

PixelConverter mask_matching_converter(const Format& format, std::vector<double> nodata_pixel) {
    // A value that the type cannot represent is left as it is, and so matches no sample.
    for (double& value : nodata_pixel) value = as_sample(value, format).value_or(value);
    return {format, format, [format, nodata_pixel](const PixelSpan& pixels) {
                std::vector<double> numbers(pixels.count * nodata_pixel.size());
                load_samples(format.type, pixels.from, numbers);
                for (std::size_t n = 0; n < pixels.count; ++n) {
                    const bool matches = std::equal(nodata_pixel.begin(), nodata_pixel.end(),
                                                    &numbers[n * nodata_pixel.size()], same_value);
                    pixels.mask[n] = matches ? 0 : valid_pixel;
                }
                std::memcpy(pixels.to, pixels.from, pixels.count * format.pixel_size());
            }};
}

PixelConverter mask_joining_converter(const Format& format) {
    return {format, with_mask_channel(format),
            [size = format.pixel_size(), sample = size_of(format.type)](const PixelSpan& pixels) {
                std::memset(pixels.to, 0, pixels.count * (size + sample));
                for (std::size_t n = 0; n < pixels.count; ++n) {
                    std::byte* const pixel = pixels.to + n * (size + sample);
                    std::copy_n(pixels.from + n * size, size, pixel);
                    // With 0x40 in its highest byte, the sample is an ordinary nonzero number in every type.
                    pixel[size + sample - 1] = static_cast<std::byte>(pixels.mask[n] == 0 ? 0 : 0x40);
                }
            }};
}

PixelConverter mask_splitting_converter(const Format& format) {
    return {with_mask_channel(format), format,
            [size = format.pixel_size(), sample = size_of(format.type)](const PixelSpan& pixels) {
                for (std::size_t n = 0; n < pixels.count; ++n) {
                    const std::byte* const pixel = pixels.from + n * (size + sample);
                    std::copy_n(pixel, size, pixels.to + n * size);
                    pixels.mask[n] = pixel[size + sample - 1] == std::byte{0} ? 0 : valid_pixel;
                }
            }};
}

PixelConverter mask_to_nodata_converter(const Format& format) {
    const double nodata = is_float(format.type) ? spare_float : std::numeric_limits<double>::quiet_NaN();
    const Format floats =
        float_format(format, is_wide(format.type) ? SampleType::f64 : SampleType::f32, nodata);
    return numeric_converter(
        format, floats,
        [nodata, channels = format.channels](const double* from, double* to, const PixelSpan& pixels) {
            for (std::size_t n = 0; n < pixels.count; ++n) {
                for (int channel = 0; channel < channels; ++channel, ++from)
                    *to++ = pixels.mask[n] == 0 ? nodata : *from;
            }
        });
}

PixelConverter nodata_to_mask_converter(const Format& floats, const Format& format,
                                        std::vector<double> fill) {
    const double nodata = floats.nodata.value();
    return numeric_converter(
        float_format(format, floats.type, nodata), format,
        [nodata, fill = std::move(fill)](const double* from, double* to, const PixelSpan& pixels) {
            for (std::size_t n = 0; n < pixels.count; ++n, from += fill.size()) {
                const bool is_masked = std::any_of(
                    from, from + fill.size(), [nodata](double value) { return same_value(value, nodata); });
                pixels.mask[n] = is_masked ? 0 : valid_pixel;
                to = std::copy_n(is_masked ? fill.data() : from, fill.size(), to);
            }
        });
}

}  // namespace pixweld
