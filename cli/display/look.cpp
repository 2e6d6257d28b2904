#include "display/look.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/formats.hpp"
#include "core/nodata.hpp"
#include "core/numbers.hpp"
#include "core/views.hpp"
#include "cpu/thread_pool.hpp"

namespace pixweld::cli {
namespace {

float saturated(double value) {
    constexpr double largest = std::numeric_limits<float>::max();
    return static_cast<float>(std::clamp(value, -largest, largest));
}

struct Brush {
    float low;
    float gain;
    float missing;  ///< In place of nodata among valid samples, as the black of an RGB image often is.

    static std::uint8_t byte_of(float value) {
        // NaN gives 0.
        return static_cast<std::uint8_t>(std::min(std::max(0.0F, value + 0.5F), 255.0F));
    }

    template <int Colors, bool HasAlpha>
    void paint(const float* from, std::int64_t width, std::uint8_t* to) const {
        const auto filled = [this](float value) { return std::isnan(value) ? missing : value; };
        for (std::int64_t x = 0; x < width; ++x, from += Colors + (HasAlpha ? 1 : 0), to += 4) {
            const float red = from[0];
            const float green = from[Colors / 2];
            const float blue = from[Colors - 1];
            const bool is_empty = std::isnan(red) && std::isnan(green) && std::isnan(blue);
            const std::array<std::uint8_t, 4> pixel = {
                byte_of((filled(red) - low) * gain), byte_of((filled(green) - low) * gain),
                byte_of((filled(blue) - low) * gain),
                byte_of(is_empty ? 0 : HasAlpha ? 255 * filled(from[Colors]) : 255)};
            std::memcpy(to, pixel.data(), pixel.size());
        }
    }
};

}  // namespace

Look::Look(const Format& format, Bands bands) : stored_(format) {
    const int colors = color_channels(format);
    if (colors != 1 && colors != 3 && !(format.cmyk && colors == 4)) {
        for (int& band : bands) band = std::min(band, colors - 1);
        bands_ = bands;
    }
    const bool has_alpha = format.alpha != Alpha::none;
    shown_ = {.type = SampleType::f32,
              .channels = (colors == 1 ? 1 : 3) + (has_alpha ? 1 : 0),
              .alpha = has_alpha ? Alpha::straight : Alpha::none};
    if (stored_nodata(format)) shown_.nodata = std::nan("");
}

Pipeline Look::pipeline(std::optional<Size> size) const {
    std::vector<std::string> steps;
    const int alpha = alpha_index(stored_);
    std::vector<int> picks;
    if (bands_) {
        for (const int band : *bands_) picks.push_back(alpha >= 0 && band >= alpha ? band + 1 : band);
        if (alpha >= 0) picks.push_back(alpha);
        steps.push_back(fmt::format("channels([{}])", fmt::join(picks, ", ")));
    }
    if (size) steps.push_back(fmt::format("resize({}, {}, area)", size->width, size->height));
    return Pipeline(fmt::format("{}", fmt::join(steps, " | ")));
}

Image Look::show(const ConstView& image, std::optional<Size> size) const {
    if (size == size_of(image)) size.reset();
    const Size result = size.value_or(size_of(image));
    Image shown(result.width, result.height, shown_);
    pipeline(size).run(image, shown.view(), {.device = Device::cpu(), .threads = 1});
    return shown;
}

void Look::paint(const ConstView& shown, Levels levels, std::byte* rgba, int threads) const {
    const Brush brush{saturated(levels.low), saturated(255 / (levels.high - levels.low)),
                      saturated(stored_nodata(stored_).value_or(std::nan("")) / white_of(stored_))};
    const auto paint_row = std::array{&Brush::paint<1, false>, &Brush::paint<1, true>, &Brush::paint<3, false>,
                                      &Brush::paint<3, true>}
                               .at(static_cast<std::size_t>(shown_.channels - 1));
    const std::int64_t rows = fitting<std::int64_t>(64 << 10, shown.width);
    cpu::parallel_for(divide_up(shown.height, rows), threads, [&](std::int64_t piece) {
        for (std::int64_t y = piece * rows; y < std::min((piece + 1) * rows, shown.height); ++y) {
            (brush.*paint_row)(reinterpret_cast<const float*>(row_of(shown, y)), shown.width,
                               reinterpret_cast<std::uint8_t*>(rgba) + 4 * y * shown.width);
        }
    });
}

std::string Look::describe_bands() const {
    if (bands_) return fmt::format("bands {} of {}", fmt::join(*bands_, ", "), color_channels(stored_));
    return stored_.cmyk ? "CMYK shown as RGB" : "";
}

}  // namespace pixweld::cli
