#include "display/display_mapping.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "core/formats.hpp"
#include "core/nodata.hpp"
#include "core/numbers.hpp"
#include "core/views.hpp"
#include "platform/thread_pool.hpp"

namespace pixweld::cli {
namespace {

/// Converts to float, clamping to the finite range.
float saturated(double value) {
    constexpr double largest = std::numeric_limits<float>::max();
    return static_cast<float>(std::clamp(value, -largest, largest));
}

/// Each pixel is one SIMD vector. With scalar code and its branches, painting took ten times as long as the
/// steps.
using Floats = float __attribute__((vector_size(16)));
using Integers = std::int32_t __attribute__((vector_size(16)));

/// Converts rows from the display format to 8-bit RGBA.
struct RowPainter {
    float low;
    float gain;
    /// The value shown for a nodata sample in a pixel that also has valid ones. In RGB images, nodata is
    /// often just black.
    float missing;

    template <int Colors, bool HasAlpha>
    void paint(const float* from, std::int64_t width, std::byte* to) const {
        const Floats lows = {low, low, low, 0};
        const Floats gains = {gain, gain, gain, 255};
        const Floats fills = {missing, missing, missing, missing};
        constexpr Floats black = {};
        constexpr Floats white = {255, 255, 255, 255};
        for (std::int64_t x = 0; x < width; ++x, from += Colors + (HasAlpha ? 1 : 0), to += 4) {
            // With one colour, all three indices are 0.
            Floats values = {from[0], from[Colors / 2], from[Colors - 1], HasAlpha ? from[Colors] : 1};
            const Integers is_valid = values == values;  // All bits are set, except for NaN.
            values = ((is_valid ? values : fills) - lows) * gains + 0.5F;
            values = values > black ? values : black;
            const Integers codes = __builtin_convertvector(values < white ? values : white, Integers);
            const auto alpha =
                static_cast<std::uint32_t>(codes[3] & (is_valid[0] | is_valid[1] | is_valid[2]));
            const std::uint32_t pixel = codes[0] | codes[1] << 8 | codes[2] << 16 | alpha << 24;
            std::memcpy(to, &pixel, sizeof pixel);
        }
    }
};

}  // namespace

DisplayMapping::DisplayMapping(const Format& format, DisplayChannels channels) : stored_(format) {
    const int colors = color_channels(format);
    if (colors != 1 && colors != 3 && !(format.cmyk && colors == 4)) {
        for (int& channel : channels) channel = std::min(channel, colors - 1);
        channels_ = channels;
    }
    const bool has_alpha = format.alpha != Alpha::none;
    display_ = {.type = SampleType::f32,
                .channels = (colors == 1 ? 1 : 3) + (has_alpha ? 1 : 0),
                .alpha = has_alpha ? Alpha::straight : Alpha::none};
    if (stored_nodata(format)) display_.nodata = std::nan("");
}

Pipeline DisplayMapping::pipeline(std::optional<Size> size) const {
    std::vector<std::string> steps;
    const int alpha = alpha_index(stored_);
    std::vector<int> picks;
    // `channels_` counts only colours, so the numbers from alpha's on are one higher in the image.
    if (channels_) {
        for (const int channel : *channels_)
            picks.push_back(alpha >= 0 && channel >= alpha ? channel + 1 : channel);
        if (alpha >= 0) picks.push_back(alpha);
        steps.push_back(fmt::format("channels([{}])", fmt::join(picks, ", ")));
    }
    if (size) steps.push_back(fmt::format("resize({}, {}, area)", size->width, size->height));
    return Pipeline(fmt::format("{}", fmt::join(steps, " | ")));
}

Image DisplayMapping::to_display(const ConstView& image, std::optional<Size> size) const {
    if (size == size_of(image)) size.reset();
    const Size result = size.value_or(size_of(image));
    Image displayed(result.width, result.height, display_);
    pipeline(size).run(image, displayed.view(), {.device = Device::cpu(), .threads = 1});
    return displayed;
}

void DisplayMapping::paint(const ConstView& displayed, DisplayRange range, std::byte* rgba,
                           int threads) const {
    const RowPainter painter{saturated(range.low), saturated(255 / (range.high - range.low)),
                             saturated(stored_nodata(stored_).value_or(std::nan("")) / white_of(stored_))};
    // One to four channels are grey, grey with alpha, RGB, and RGB with alpha.
    const auto paint_row = std::array{&RowPainter::paint<1, false>, &RowPainter::paint<1, true>,
                                      &RowPainter::paint<3, false>, &RowPainter::paint<3, true>}
                               .at(static_cast<std::size_t>(display_.channels - 1));
    const std::int64_t rows = count_that_fits<std::int64_t>(64 << 10, displayed.width);
    platform::parallel_for(divide_up(displayed.height, rows), threads, [&](std::int64_t piece) {
        for (std::int64_t y = piece * rows; y < std::min((piece + 1) * rows, displayed.height); ++y) {
            (painter.*paint_row)(reinterpret_cast<const float*>(row_of(displayed, y)), displayed.width,
                                 rgba + 4 * y * displayed.width);
        }
    });
}

std::string DisplayMapping::describe_channels() const {
    if (channels_) return fmt::format("bands {} of {}", fmt::join(*channels_, ", "), color_channels(stored_));
    return stored_.cmyk ? "CMYK shown as RGB" : "";
}

}  // namespace pixweld::cli
