#include "oracle/oracle.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace oracle {
namespace {

using pixweld::Alpha;

/// A channel's number, where a single number applies to all channels.
double for_channel(const Numbers& numbers, std::size_t channel) {
    return numbers[numbers.size() == 1 ? 0 : channel];
}

std::string text_of_numbers(const Numbers& numbers) {
    return numbers.size() == 1 ? fmt::format("{}", numbers[0])
                               : fmt::format("[{}]", fmt::join(numbers, ", "));
}

Step pointwise(std::string text, const std::function<void(Pixel&)>& function) {
    return {std::move(text), [function](Image& image) { std::ranges::for_each(image.pixels, function); }};
}

/// Makes a step that applies `function(value, channel)` to each colour, undoing premultiplication around it.
Step tone(std::string text, const std::function<double(double, std::size_t)>& function) {
    return pointwise(std::move(text), [function](Pixel& pixel) {
        const double coverage = pixel.kind == Alpha::premultiplied ? pixel.alpha : 1;
        if (coverage == 0) return;
        for (std::size_t channel = 0; channel < pixel.colors.size(); ++channel) {
            pixel.colors[channel] = function(pixel.colors[channel] / coverage, channel) * coverage;
        }
    });
}

// The constants of PQ and of HLG, with the names that BT.2100 gives them.
constexpr double m1 = 0.1593017578125;
constexpr double m2 = 78.84375;
constexpr double c1 = 0.8359375;
constexpr double c2 = 18.8515625;
constexpr double c3 = 18.6875;
constexpr double a = 0.17883277;
constexpr double b = 1 - 4 * a;
constexpr double c = 0.55991073;

double to_linear(const std::string& curve, double v) {
    if (curve == "srgb") return v <= 0.04045 ? v / 12.92 : std::pow((v + 0.055) / 1.055, 2.4);
    if (curve == "bt709") return v < 0.081 ? v / 4.5 : std::pow((v + 0.099) / 1.099, 1 / 0.45);
    if (curve == "hlg") return v <= 0.5 ? v * v / 3 : (std::exp((v - c) / a) + b) / 12;
    if (curve != "pq") return v;
    const double p = std::pow(v, 1 / m2);
    return c2 - c3 * p <= 0 ? HUGE_VAL : std::pow(std::max(p - c1, 0.0) / (c2 - c3 * p), 1 / m1);
}

double from_linear(const std::string& curve, double l) {
    if (curve == "srgb") return l <= 0.0031308 ? 12.92 * l : 1.055 * std::pow(l, 1 / 2.4) - 0.055;
    if (curve == "bt709") return l < 0.018 ? 4.5 * l : 1.099 * std::pow(l, 0.45) - 0.099;
    if (curve == "hlg") return l <= 1.0 / 12 ? std::sqrt(3 * l) : a * std::log(12 * l - b) + c;
    if (curve != "pq") return l;
    const double p = std::pow(l, m1);
    return std::pow(std::isinf(l) ? c2 / c3 : (c1 + c2 * p) / (1 + c3 * p), m2);
}

}  // namespace

Step exposure(double gain) {
    return tone(fmt::format("exposure({})", gain), [=](double x, std::size_t) { return x * gain; });
}

Step linear(const Numbers& scale, const Numbers& offset) {
    return tone(fmt::format("linear({}, offset={})", text_of_numbers(scale), text_of_numbers(offset)),
                [=](double x, std::size_t channel) {
                    return x * for_channel(scale, channel) + for_channel(offset, channel);
                });
}

Step normalize(const Numbers& mean, const Numbers& deviation) {
    return tone(fmt::format("normalize({}, {})", text_of_numbers(mean), text_of_numbers(deviation)),
                [=](double x, std::size_t channel) {
                    return (x - for_channel(mean, channel)) / for_channel(deviation, channel);
                });
}

Step gamma(double g) {
    return tone(fmt::format("gamma({})", g),
                [=](double x, std::size_t) { return std::copysign(std::pow(std::abs(x), 1 / g), x); });
}

Step invert() {
    return tone("invert()", [](double x, std::size_t) { return 1 - x; });
}

Step absolute() {
    return tone("abs()", [](double x, std::size_t) { return std::abs(x); });
}

Step clamp(double low, double high) {
    return tone(fmt::format("clamp({}, {})", low, high),
                [=](double x, std::size_t) { return std::clamp(x, low, high); });
}

Step threshold(double t) {
    return tone(fmt::format("threshold({})", t), [=](double x, std::size_t) {
        return std::isnan(x) ? x : x > t ? 1 : 0;
    });
}

Step transfer(const std::string& source, const std::string& target) {
    return tone(fmt::format("transfer({}, '{}')", source, target), [=](double x, std::size_t) {
        return source == target ? x : std::copysign(from_linear(target, to_linear(source, std::abs(x))), x);
    });
}

Step gray(const std::string& weights) {
    const Numbers w = weights == "bt601"   ? Numbers{0.299, 0.587, 0.114}
                      : weights == "bt709" ? Numbers{0.2126, 0.7152, 0.0722}
                                           : Numbers{1 / 3.0, 1 / 3.0, 1 / 3.0};
    return pointwise(fmt::format("gray({})", weights), [w](Pixel& pixel) {
        Numbers& colors = pixel.colors;
        if (colors.size() < 3) return;
        colors[0] = w[0] * colors[0] + w[1] * colors[1] + w[2] * colors[2];
        colors.erase(colors.begin() + 1, colors.begin() + 3);
    });
}

Step color_matrix(const std::vector<Numbers>& rows, const Numbers& offset) {
    return pointwise(fmt::format("color_matrix({}, {})", text_of_rows(rows), text_of_numbers(offset)),
                     [=](Pixel& pixel) {
                         Numbers mixed;
                         for (const Numbers& row : rows) {
                             double sum = for_channel(offset, mixed.size()) *
                                          (pixel.kind == Alpha::premultiplied ? pixel.alpha : 1);
                             for (std::size_t n = 0; n < row.size(); ++n) sum += row[n] * pixel.colors[n];
                             mixed.push_back(sum);
                         }
                         pixel.colors = mixed;
                     });
}

Step channels(const std::vector<int>& colors, int alpha_index) {
    std::vector<int> order = colors;
    if (alpha_index >= 0) order.push_back(alpha_index);
    return pointwise(fmt::format("channels([{}])", fmt::join(order, ", ")), [=](Pixel& pixel) {
        Numbers picked;
        for (const int color : colors) picked.push_back(pixel.colors[color]);
        pixel.colors = picked;
        if (alpha_index < 0) pixel.kind = Alpha::none;
    });
}

std::string text_of_rows(const std::vector<Numbers>& rows) {
    std::vector<std::string> spelled;
    spelled.reserve(rows.size());
    for (const Numbers& row : rows) spelled.push_back(fmt::format("[{}]", fmt::join(row, ", ")));
    return fmt::format("[{}]", fmt::join(spelled, ", "));
}

std::string text_of(const std::vector<Step>& steps) {
    std::string text;
    for (const Step& step : steps) text += (text.empty() ? "" : " | ") + step.text;
    return text;
}

}  // namespace oracle
