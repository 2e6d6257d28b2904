// The oracle's resize, crop, flip and rotate.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "oracle/oracle.hpp"

namespace oracle {
namespace {

using pixweld::Alpha;
using pixweld::Size;

double sinc(double x) { return x == 0 ? 1 : std::sin(std::numbers::pi * x) / (std::numbers::pi * x); }

/// A resize filter's weight at the distance `x`, which is not negative. The last two lines are the cubic.
double filter_weight(const std::string& filter, double x) {
    if (filter == "lanczos") return x < 3 ? sinc(x) * sinc(x / 3) : 0;
    if (filter == "linear") return std::max(1 - x, 0.0);
    if (x < 1) return 1.5 * x * x * x - 2.5 * x * x + 1;
    return x < 2 ? -0.5 * x * x * x + 2.5 * x * x - 4 * x + 2 : 0;
}

struct Tap {
    std::int64_t source;
    double weight;
};

/// The normalised taps of output sample `result`, when a line of `from` samples is resized to `to`.
std::vector<Tap> taps_for(std::int64_t result, std::int64_t from, std::int64_t to,
                          const std::string& filter) {
    const double ratio = static_cast<double>(from) / static_cast<double>(to);
    const double centre = (static_cast<double>(result) + 0.5) * ratio;
    const double width = std::max(ratio, 1.0);
    std::vector<Tap> taps;
    double total = 0;
    for (double left = std::max(std::floor(centre - 3 * width), 0.0);
         left < std::min(centre + 3 * width, static_cast<double>(from)); left += 1) {
        const double covered = std::min(left + 1, centre + ratio / 2) - std::max(left, centre - ratio / 2);
        const double weight = filter == "area" ? std::max(covered, 0.0)
                                               : filter_weight(filter, std::abs(left + 0.5 - centre) / width);
        // A weight that is zero except for rounding error must not spread a NaN.
        if (std::abs(weight) < 1e-12) continue;
        taps.push_back({static_cast<std::int64_t>(left), weight});
        total += weight;
    }
    for (Tap& tap : taps) tap.weight /= total;
    return taps;
}

/// Resizes each of the `count` rows to `to` samples, and returns the result transposed.
Numbers resized_rows(const Numbers& samples, std::int64_t count, std::int64_t to, const std::string& filter) {
    const std::int64_t from = std::ssize(samples) / count;
    Numbers columns;
    for (std::int64_t result = 0; result < to; ++result) {
        const std::vector<Tap> taps = taps_for(result, from, to, filter);
        const Tap* const end = taps.data() + taps.size();
        for (std::int64_t row = 0; row < count; ++row) {
            const double* const line = &samples[row * from];
            double sum = 0;
            for (const Tap* tap = taps.data(); tap != end; ++tap) sum += tap->weight * line[tap->source];
            columns.push_back(sum);
        }
    }
    return columns;
}

Size extent_of(const Image& image) { return {image.width, image.height}; }

/// Makes a step that only moves pixels. `source` maps an output position to the column and row of an input of
/// the size `from`.
Step movement(std::string text, const std::function<Size(Size)>& size_after,
              const std::function<std::pair<std::int64_t, std::int64_t>(int x, int y, Size from)>& source) {
    const auto apply = [=](Image& image) {
        const Size size = size_after(extent_of(image));
        Image moved{static_cast<int>(size.width), static_cast<int>(size.height), {}};
        for (int y = 0; y < moved.height; ++y) {
            for (int x = 0; x < moved.width; ++x) {
                const auto [column, row] = source(x, y, extent_of(image));
                moved.pixels.push_back(image.pixels.at(row * image.width + column));
            }
        }
        image = std::move(moved);
    };
    return {std::move(text), apply, size_after};
}

void resample(Image& image, Size size, const std::string& filter) {
    const auto plane = [&](const auto& sample) {
        Numbers samples;
        for (const Pixel& pixel : image.pixels) samples.push_back(sample(pixel));
        return resized(samples, extent_of(image), size, filter);
    };
    const Pixel& first = image.pixels[0];
    const bool is_straight = first.kind == Alpha::straight;
    std::vector<Pixel> pixels(size.width * size.height, first);
    if (first.kind != Alpha::none) {
        const Numbers alphas = plane([](const Pixel& pixel) { return pixel.alpha; });
        for (std::size_t n = 0; n < pixels.size(); ++n) pixels[n].alpha = alphas[n];
    }
    for (std::size_t channel = 0; channel < first.colors.size(); ++channel) {
        const Numbers sums = plane(
            [=](const Pixel& pixel) { return pixel.colors[channel] * (is_straight ? pixel.alpha : 1); });
        for (std::size_t n = 0; n < pixels.size(); ++n) {
            const double alpha = is_straight ? pixels[n].alpha : 1;
            pixels[n].colors[channel] = alpha <= 0 ? 0 : sums[n] / alpha;
        }
    }
    image = {static_cast<int>(size.width), static_cast<int>(size.height), std::move(pixels)};
}

Step resize_step(const std::string& target, const std::string& filter,
                 const std::function<Size(Size)>& size_after) {
    const std::string text = fmt::format("resize({}, filter={})", target, filter);
    if (filter != "nearest")
        return {text, [=](Image& image) { resample(image, size_after(extent_of(image)), filter); },
                size_after};
    return movement(text, size_after, [=](std::int64_t x, std::int64_t y, Size from) {
        const Size to = size_after(from);
        return std::pair((2 * x + 1) * from.width / (2 * to.width),
                         (2 * y + 1) * from.height / (2 * to.height));
    });
}

/// The quotient rounded to the nearest whole number, but at least 1.
std::int64_t derived_side(std::int64_t numerator, std::int64_t denominator) {
    return std::max<std::int64_t>((2 * numerator + denominator) / (2 * denominator), 1);
}

}  // namespace

Numbers resized(const Numbers& samples, Size from, Size to, const std::string& filter) {
    return resized_rows(resized_rows(samples, from.height, to.width, filter), to.width, to.height, filter);
}

Step resize(std::int64_t width, std::int64_t height, const std::string& filter) {
    const std::string target = width == 0    ? fmt::format("height={}", height)
                               : height == 0 ? fmt::format("width={}", width)
                                             : fmt::format("{}, {}", width, height);
    return resize_step(target, filter, [=](Size from) {
        return Size{width == 0 ? derived_side(from.width * height, from.height) : width,
                    height == 0 ? derived_side(from.height * width, from.width) : height};
    });
}

Step resize_to_percent(int percent, const std::string& filter) {
    return resize_step(fmt::format("scale={}", percent / 100.0), filter, [=](Size from) {
        return Size{derived_side(from.width * percent, 100), derived_side(from.height * percent, 100)};
    });
}

Step crop(std::int64_t left, std::int64_t top, std::int64_t width, std::int64_t height) {
    return movement(
        fmt::format("crop({}, {}, {}, {})", left, top, width, height),
        [=](Size) {
            return Size{width, height};
        },
        [=](int x, int y, Size) { return std::pair(left + x, top + y); });
}

Step flip(const std::string& direction) {
    const bool horizontal = direction == "horizontal";
    return movement(
        fmt::format("flip({})", direction), std::identity(), [=](std::int64_t x, std::int64_t y, Size from) {
            return horizontal ? std::pair(from.width - 1 - x, y) : std::pair(x, from.height - 1 - y);
        });
}

Step rotate(int degrees) {
    return movement(
        fmt::format("rotate({})", degrees),
        [=](Size from) {
            return degrees == 180 ? from : Size{from.height, from.width};
        },
        [=](std::int64_t x, std::int64_t y, Size from) {
            if (degrees == 180) return std::pair(from.width - 1 - x, from.height - 1 - y);
            return degrees == 90 ? std::pair(y, from.height - 1 - x) : std::pair(from.width - 1 - y, x);
        });
}

}  // namespace oracle
