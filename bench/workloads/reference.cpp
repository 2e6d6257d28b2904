#include "reference.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>
#include <stdexcept>

namespace bench {
namespace {

using namespace pixweld;

constexpr double red_weight = 0.2126, blue_weight = 0.0722, green_weight = 1 - red_weight - blue_weight;

int side_of(std::size_t cells) { return static_cast<int>(std::lround(std::sqrt(cells))); }

/// The samples of a square window, row by row.
std::vector<double> window(const ImageFunction& image, int x, int y, int channel, int side) {
    std::vector<double> samples;
    for (int dy = -side / 2; dy <= side / 2; ++dy) {
        for (int dx = -side / 2; dx <= side / 2; ++dx) samples.push_back(image(x + dx, y + dy, channel));
    }
    return samples;
}

double weight_at(double distance, ResizeFilter filter) {
    const double x = std::abs(distance);
    if (filter == ResizeFilter::area) return x < 0.5 ? 1 : 0;
    if (filter == ResizeFilter::cubic)
        return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : x < 2 ? ((2.5 - 0.5 * x) * x - 4) * x + 2 : 0;
    const double angle = std::numbers::pi * x;
    return x == 0 ? 1 : x < 3 ? 3 * std::sin(angle) * std::sin(angle / 3) / (angle * angle) : 0;
}

double resample(const std::function<double(int)>& source, int place, std::int64_t from, std::int64_t to,
                ResizeFilter filter) {
    const double ratio = static_cast<double>(from) / static_cast<double>(to);
    const double centre = (place + 0.5) * ratio;
    const double widening = std::max(ratio, 1.0);
    double sum = 0;
    double total = 0;
    for (int n = std::max(0, static_cast<int>(centre - 3 * widening)); n < from && n < centre + 3 * widening;
         ++n) {
        const double weight = weight_at((n + 0.5 - centre) / widening, filter);
        if (weight != 0) sum += weight * source(n);
        total += weight;
    }
    return sum / total;
}

ImageFunction extended(const ImageFunction& inside, Size size) {
    return [=](int x, int y, int channel) {
        return inside(std::clamp(x, 0, static_cast<int>(size.width) - 1),
                      std::clamp(y, 0, static_cast<int>(size.height) - 1), channel);
    };
}

std::int64_t index_of(const ConstView& view, int x, int y, int channel) {
    const std::int64_t pixels = view.width * view.height;
    const std::int64_t pixel = y * view.width + x;
    if (!view.format.is_yuv())
        return view.format.planar ? channel * pixels + pixel : pixel * view.format.channels + channel;
    if (channel == 0) return pixel;
    const std::int64_t square = y / 2 * (view.width / 2) + x / 2;
    const bool paired = view.format.packing == Format::named("nv12").packing;
    return pixels + (paired ? 2 * square + channel - 1 : (channel - 1) * pixels / 4 + square);
}

/// A few positions near each end of an axis, and the rest at random.
std::vector<int> positions_to_check(std::int64_t size, std::mt19937& random, std::size_t count = 48) {
    std::vector<int> positions;
    for (const int distance : {0, 1, 2, 5})
        positions.insert(positions.end(), {distance, static_cast<int>(size) - 1 - distance});
    while (positions.size() < count) positions.push_back(static_cast<int>(random() % size));
    return positions;
}

}  // namespace

ReferenceStep correlation(const std::vector<double>& weights, int count) {
    return [=](const ImageFunction& before, int x, int y, int channel) {
        if (channel >= count) return before(x, y, channel);
        const std::vector<double> samples = window(before, x, y, channel, side_of(weights.size()));
        return std::inner_product(weights.begin(), weights.end(), samples.begin(), 0.0);
    };
}

ReferenceStep gaussian(double sigma, int radius) {
    const ImageFunction bell = [=](int x, int y, int /*channel*/) {
        return std::exp(-(x * x + y * y) / (2 * sigma * sigma));
    };
    std::vector<double> weights = window(bell, 0, 0, 0, 2 * radius + 1);
    const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (double& weight : weights) weight /= sum;
    return correlation(weights);
}

ReferenceStep sharpen() { return correlation({0, -1, 0, -1, 5, -1, 0, -1, 0}); }

ReferenceStep median(int side) {
    return [=](const ImageFunction& before, int x, int y, int channel) {
        std::vector<double> samples = window(before, x, y, channel, side);
        std::ranges::sort(samples);
        return samples[samples.size() / 2];
    };
}

ReferenceStep bilateral(int radius, double sigma_space, double sigma_color) {
    return [=](const ImageFunction& before, int x, int y, int channel) {
        double sum = 0;
        double total = 0;
        for (int dy = -radius; dy <= radius; ++dy) {
            for (int dx = -radius; dx <= radius; ++dx) {
                double distance = 0;
                for (int n = 0; n < 3; ++n)
                    distance += std::pow(before(x + dx, y + dy, n) - before(x, y, n), 2);
                const double weight = std::exp(-(dx * dx + dy * dy) / (2 * sigma_space * sigma_space) -
                                               distance / (2 * sigma_color * sigma_color));
                sum += weight * before(x + dx, y + dy, channel);
                total += weight;
            }
        }
        return sum / total;
    };
}

ReferenceStep resize(Size from, Size to, ResizeFilter filter) {
    return [=](const ImageFunction& before, int x, int y, int channel) {
        const auto along = [&](int row) {
            return resample([&](int column) { return before(column, row, channel); }, x, from.width, to.width,
                            filter);
        };
        return resample(along, y, from.height, to.height, filter);
    };
}

ReferenceStep from_yuv() {
    return [](const ImageFunction& before, int x, int y, int channel) {
        const double luma = (before(x, y, 0) - 16) / 219;
        const double blue = luma + 2 * (1 - blue_weight) * (before(x, y, 1) - 128) / 224;
        const double red = luma + 2 * (1 - red_weight) * (before(x, y, 2) - 128) / 224;
        return 255 * std::array{red, (luma - red_weight * red - blue_weight * blue) / green_weight, blue}.at(
                         channel);
    };
}

ReferenceStep to_yuv420() {
    return [](const ImageFunction& before, int x, int y, int channel) {
        const auto luma = [&](int column, int row) {
            return red_weight * before(column, row, 0) + green_weight * before(column, row, 1) +
                   blue_weight * before(column, row, 2);
        };
        if (channel == 0) return 16 + 219 * luma(x, y) / 255;
        double difference = 0;
        for (const int row : {y & ~1, y | 1}) {
            for (const int column : {x & ~1, x | 1})
                difference += (before(column, row, channel == 1 ? 2 : 0) - luma(column, row)) / 4;
        }
        return 128 + 112 * difference / 255 / (1 - (channel == 1 ? blue_weight : red_weight));
    };
}

ImageFunction apply_steps(ImageFunction image, const std::vector<ReferenceStep>& steps, Size size) {
    for (const ReferenceStep& step : steps) image = extended(std::bind_front(step, image), size);
    return image;
}

ImageFunction image_function_of(const ConstView& view) {
    const auto sample = [view](int x, int y, int channel) -> double {
        const std::int64_t index = index_of(view, x, y, channel);
        return view.format.type == SampleType::u8
                   ? static_cast<float>(static_cast<const std::uint8_t*>(view.data)[index])
                   : static_cast<const float*>(view.data)[index];
    };
    return extended(sample, {view.width, view.height});
}

void check_within(Tolerance tolerance, const ImageFunction& expected, const ImageFunction& actual, Size size,
                  int channels) {
    constexpr std::size_t side = 18;
    std::vector<double> errors;
    std::mt19937 random(1);
    for (const int y : positions_to_check(size.height, random, side)) {
        for (const int x : positions_to_check(size.width, random, side)) {
            for (int n = 0; n < channels; ++n)
                errors.push_back(std::abs(actual(x, y, n) - std::clamp(expected(x, y, n), 0.0, 255.0)));
        }
    }
    const double largest = std::ranges::max(errors);
    const double mean = std::reduce(errors.begin(), errors.end()) / static_cast<double>(errors.size());
    if (largest <= tolerance.largest && mean <= tolerance.mean) return;
    throw std::runtime_error(
        fmt::format("samples are wrong by up to {:.2f}, and by {:.2f} on average", largest, mean));
}

void check_against(const ImageFunction& expected, const ConstView& output, double largest) {
    const ImageFunction actual = image_function_of(output);
    const bool is_u8 = output.format.type == SampleType::u8;
    std::mt19937 random(1);
    for (const int y : positions_to_check(output.height, random)) {
        for (const int x : positions_to_check(output.width, random)) {
            for (int channel = 0; channel < output.format.channels; ++channel) {
                double exact = expected(x, y, channel);
                if (is_u8) exact = std::clamp(exact, 0.0, 255.0);
                if (std::abs(actual(x, y, channel) - exact) <= (is_u8 ? 0.51 : 1e-5 * largest)) continue;
                throw std::runtime_error(fmt::format("channel {} at ({}, {}) is {} and should be {}", channel,
                                                     x, y, actual(x, y, channel), exact));
            }
        }
    }
}

}  // namespace bench
