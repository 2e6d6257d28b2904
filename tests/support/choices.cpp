#include "support/choices.hpp"

#include <algorithm>
#include <cmath>

namespace support {
namespace {

using oracle::Numbers;
using pixweld::Alpha;
using pixweld::SampleType;

/// A random number with three decimal places.
double random_number(Random& random, double low, double high) {
    return std::round(std::uniform_real_distribution(low, high)(random) * 1000) / 1000;
}

Numbers random_numbers(Random& random, std::size_t count, double low, double high) {
    Numbers result(count);
    for (double& number : result) number = random_number(random, low, high);
    return result;
}

oracle::Step random_step(Random& random, const oracle::Pixel& shape) {
    const std::size_t colors = shape.colors.size();
    const std::size_t count = random() % 2 == 0 ? 1 : colors;
    const auto curve = [&] { return one_of(random, {"linear", "srgb", "bt709", "pq", "hlg"}); };
    const auto results = [&] {
        return random() % 2 == 0 ? std::min<std::size_t>(colors, 20) : 1 + random() % 4;
    };
    switch (random() % 12) {
        case 0: return oracle::exposure(random_number(random, 0.2, 2));
        case 1:
            return oracle::linear(random_numbers(random, count, -1.5, 1.5),
                                  random_numbers(random, 1, -0.3, 0.6));
        case 2:
            return oracle::normalize(random_numbers(random, 1, -0.2, 0.5),
                                     random_numbers(random, count, 0.6, 2));
        case 3: return oracle::gamma(random_number(random, 0.4, 3));
        case 4: return oracle::invert();
        case 5: return oracle::absolute();
        case 6: return oracle::clamp(random_number(random, -0.2, 0.3), random_number(random, 0.5, 1.1));
        case 7: return oracle::threshold(random_number(random, 0.1, 0.9));
        case 8: return oracle::gray(one_of(random, {"bt601", "bt709", "mean"}));
        case 9: {
            std::vector<int> picks(results());
            for (int& pick : picks) pick = static_cast<int>(random() % colors);
            const bool keeps_alpha = shape.kind != Alpha::none && random() % 4 != 0;
            return oracle::channels(picks, keeps_alpha ? static_cast<int>(colors) : -1);
        }
        case 10: {
            std::vector<Numbers> rows(results());
            const double max_weight = 2 / static_cast<double>(colors);
            for (Numbers& row : rows) row = random_numbers(random, colors, -max_weight / 2, max_weight);
            return oracle::color_matrix(
                rows, random_numbers(random, random() % 2 == 0 ? 1 : rows.size(), -0.2, 0.2));
        }
        default: {
            const char* source = curve();
            return oracle::transfer(source, curve());
        }
    }
}

int random_radius(Random& random) {
    return random() % 8 == 0 ? 3 + static_cast<int>(random() % 8) : one_of(random, {1, 1, 1, 2, 2});
}

/// A kernel with odd or even sides, often with zero weights, and with a gain of at most 2.
oracle::Kernel random_kernel(Random& random, int size) {
    const auto side = [&] { return one_of(random, {size, size, size, size, size - 1, size - 1, 1, 3}); };
    const int width = side();
    oracle::Kernel kernel(side());
    const double max_weight = 2.0 / static_cast<double>(width * kernel.size());
    const bool sparse = random() % 3 == 0;
    for (Numbers& row : kernel) {
        row = random_numbers(random, width, -0.5, 1);
        for (double& weight : row)
            weight = sparse && random() % 2 == 0 ? 0 : std::round(weight * max_weight * 1e5) / 1e5;
    }
    return kernel;
}

}  // namespace

SampleType random_type(Random& random) {
    return random() % 3 == 0 ? SampleType::u8 : static_cast<SampleType>(random() % 9);
}

pixweld::Format format_for(Random& random, const oracle::Pixel& shape, SampleType type) {
    pixweld::Format format{type, static_cast<int>(shape.colors.size()), shape.kind};
    if (format.channels >= 3 && random() % 3 == 0) format.order = pixweld::ChannelOrder::bgr;
    if (format.alpha != Alpha::none) {
        ++format.channels;
        if (random() % 4 == 0) format.alpha_channel = 0;
    }
    return format;
}

oracle::BorderSpec random_border(Random& random) {
    // Every border mode gets a fill value, which all but `constant` must ignore.
    return {one_of(random, {"replicate", "reflect", "mirror", "wrap", "constant"}),
            one_of(random, {0.0, 0.0, 1.0, random_number(random, 0, 1), random_number(random, -0.25, 1.25)})};
}

oracle::Step random_rank(Random& random, const oracle::BorderSpec& border) {
    const auto rank = one_of(random, {oracle::median, oracle::median, oracle::erode, oracle::dilate});
    const int size = 2 * random_radius(random) + 1;
    return rank(size, one_of(random, {"square", "square", "cross", "disk"}), border);
}

oracle::Step random_filter(Random& random, const oracle::BorderSpec& border) {
    const int radius = random_radius(random);
    const int size = 2 * radius + 1;
    const double sigma = random_number(random, (radius - 0.4) / 3, (radius - 0.01) / 3);
    const double amount = random_number(random, -0.3, 1.2);
    switch (random() % 12) {
        case 0: return oracle::convolve(random_kernel(random, size), border);
        case 1: return oracle::correlate(random_kernel(random, size), border);
        case 2: return oracle::box(size, one_of(random, {size, size, size, 1, 3, 7}), border);
        case 3:
            return random() % 2 == 0 ? oracle::gaussian(sigma, -1, border)
                                     : oracle::gaussian(3 * sigma, radius, border);
        case 4: return oracle::laplacian(border);
        case 5: return oracle::sobel(border);
        case 6: return oracle::sharpen(amount, border);
        case 7: return oracle::unsharp(sigma, amount, border);
        case 8: return oracle::bilateral(radius, 3 * sigma, random_number(random, 0.05, 0.6), border);
        default: return random_rank(random, border);
    }
}

oracle::Image random_shape(Random& random, std::initializer_list<int> color_counts) {
    oracle::Pixel pixel;
    pixel.colors.resize(one_of(random, color_counts));
    pixel.kind = one_of(random, {Alpha::none, Alpha::none, Alpha::straight, Alpha::premultiplied});
    return {1, 1, {pixel}};
}

void add_pointwise_steps(Random& random, std::size_t count, std::vector<oracle::Step>& steps,
                         oracle::Image& shape) {
    for (; count > 0; --count) {
        steps.push_back(random_step(random, shape.pixels[0]));
        steps.back().apply(shape);
    }
}

}  // namespace support
