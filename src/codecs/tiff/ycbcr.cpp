#include "codecs/tiff/ycbcr.hpp"

#include <algorithm>
#include <cmath>

#include "pixweld/error.hpp"

namespace pixweld::tiff {
namespace {

constexpr std::array<float, 3> usual_weights = {0.299F, 0.587F, 0.114F};

/// The ReferenceBlackWhite of full-range YCbCr, as in JPEG.
std::array<float, 6> full_range(int bits) {
    const float code_values = std::ldexp(1.0F, bits);
    return {0, code_values - 1, code_values / 2, code_values - 1, code_values / 2, code_values - 1};
}

template <std::size_t Count>
std::array<float, Count> floats_of(const Handle& handle, std::uint32_t tag, std::array<float, Count> values) {
    const float* stored = nullptr;
    if (TIFFGetField(handle.get(), tag, &stored) == 1) std::copy_n(stored, Count, values.begin());
    return values;
}

}  // namespace

/// libtiff's conversion tables, so that 8-bit results match GDAL's. libtiff expects room for them after its
/// struct.
struct Ycbcr::Tables {
    TIFFYCbCrToRGB head;
    std::array<std::int32_t, 256 * 6> room;
};

Ycbcr::Ycbcr(const Handle& handle, int bits, bool upsampled)
    : weights_(floats_of(handle, TIFFTAG_YCBCRCOEFFICIENTS, usual_weights)),
      range_(floats_of(handle, TIFFTAG_REFERENCEBLACKWHITE, full_range(bits))) {
    std::uint16_t across = 1;
    std::uint16_t down = 1;
    if (!upsampled) TIFFGetFieldDefaulted(handle.get(), TIFFTAG_YCBCRSUBSAMPLING, &across, &down);
    across_ = across;
    down_ = down;
    // Some writers give chroma the range of RGB, under which it could never be negative.
    if (range_[2] == 0 && range_[4] == 0) range_[2] = range_[4] = full_range(bits)[2];

    const auto is_factor = [](int factor) { return factor == 1 || factor == 2 || factor == 4; };
    const auto is_plausible = [](float code_value) { return std::abs(code_value) < 1e6F; };
    if (!is_factor(across_) || !is_factor(down_) || !std::ranges::all_of(range_, is_plausible) ||
        !std::ranges::all_of(weights_, [](float weight) { return weight > 0 && weight < 1; }) ||
        range_[0] == range_[1] || range_[2] == range_[3] || range_[4] == range_[5]) {
        throw FileError("damaged TIFF: its YCbCr subsampling, coefficients or range make no sense");
    }
    if (bits != 8) return;
    tables_ = std::make_shared<Tables>();
    TIFFYCbCrToRGBInit(&tables_->head, weights_.data(), range_.data());
}

bool Ycbcr::is_as_in_jpeg() const {
    const auto within = [](float gap) { return [gap](float a, float b) { return std::abs(a - b) <= gap; }; };
    return std::ranges::equal(weights_, usual_weights, within(0.002F)) &&
           std::ranges::equal(range_, full_range(8), within(1));
}

void Ycbcr::to_rgb(std::byte* pixels, SampleType type, int channels, std::int64_t count) const {
    if (type == SampleType::u8) {
        for (auto* pixel = reinterpret_cast<std::uint8_t*>(pixels); count > 0; --count, pixel += channels) {
            std::array<std::uint32_t, 3> color{};
            TIFFYCbCrtoRGB(&tables_->head, pixel[0], pixel[1], pixel[2], color.data(), &color[1], &color[2]);
            std::ranges::copy(color, pixel);
        }
        return;
    }
    const auto rounded = [](double value) {
        return static_cast<std::uint16_t>(std::lrint(std::clamp(value, 0.0, 65535.0)));
    };
    for (auto* pixel = reinterpret_cast<std::uint16_t*>(pixels); count > 0; --count, pixel += channels) {
        const auto scaled = [&](std::size_t channel, double white) {
            const double black = range_[2 * channel];
            return (pixel[channel] - black) * white / (range_[2 * channel + 1] - black);
        };
        const double luma = scaled(0, 65535);
        const double blue = luma + scaled(1, 32767) * (2 - 2 * weights_[2]);
        const double red = luma + scaled(2, 32767) * (2 - 2 * weights_[0]);
        pixel[0] = rounded(red);
        pixel[1] = rounded((luma - weights_[0] * red - weights_[2] * blue) / weights_[1]);
        pixel[2] = rounded(blue);
    }
}

}  // namespace pixweld::tiff
