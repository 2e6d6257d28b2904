#include "support/comparison.hpp"

#include <algorithm>
#include <cmath>

#include "oracle/samples.hpp"
#include "oracle/video.hpp"

namespace support {
namespace {

using oracle::Numbers;
using pixweld::SampleType;

oracle::Image image_of(const TestImage& test_image) {
    return oracle::unpacked(test_image.samples(), test_image.size(), test_image.format());
}

/// Flattens an image: each pixel's colours, and then its alpha.
Numbers samples_of(const oracle::Image& image) {
    Numbers samples;
    for (const oracle::Pixel& pixel : image.pixels) {
        samples.insert(samples.end(), pixel.colors.begin(), pixel.colors.end());
        if (pixel.kind != pixweld::Alpha::none) samples.push_back(pixel.alpha);
    }
    return samples;
}

Numbers evaluate(const std::vector<oracle::Step>& steps, oracle::Image image, const pixweld::Format& output) {
    for (const oracle::Step& step : steps) step.apply(image);
    return samples_of(oracle::encoded(std::move(image), output));
}

constexpr int perturbation_count = 16;

/// Like `evaluate`, but adds a float32 rounding error to every value before each step. Perturbation 0 moves
/// all values up, 1 moves all down, and the others choose at random.
Numbers evaluate_perturbed(const std::vector<oracle::Step>& steps, oracle::Image image,
                           const pixweld::Format& output, int perturbation) {
    Random random(perturbation);
    const auto error = [&] { return (perturbation < 2 ? perturbation : random() % 2) == 0 ? 3e-7 : -3e-7; };
    for (const oracle::Step& step : steps) {
        for (oracle::Pixel& pixel : image.pixels) {
            for (double& color : pixel.colors) color += error() * std::max(std::abs(color), 0.25);
            pixel.alpha += error() * pixel.alpha;
        }
        step.apply(image);
    }
    return samples_of(oracle::encoded(std::move(image), output));
}

/// The allowed error of a sample, with white at 1. `largest` is the image's largest finite magnitude.
double tolerance(SampleType type, double white, double expected, double largest) {
    if (type == SampleType::f16) return 1e-5 * largest + std::max(std::abs(expected) / 2048, 0x1p-25);
    if (oracle::is_float(type)) return 1e-5 * largest;
    if (size_of(type) > 2) return 1e-5;
    // Rounding takes half a code value. Nine and ten bits may spend the same fraction of their range on
    // arithmetic error as eight bits do.
    return (white == 511 || white == 1023 ? 0.54 : size_of(type) == 1 ? 0.51 : 1) / white;
}

/// What storing does to a value with white at 1, apart from rounding: floats overflow, and integers clip.
double as_stored(double value, SampleType type) {
    if (oracle::is_float(type)) {
        return std::abs(value) >= (type == SampleType::f16 ? 65520 : 0x1p128) ? value * HUGE_VAL : value;
    }
    return std::isnan(value) ? 0 : std::clamp(value, oracle::lowest(type) / oracle::white(type), 1.0);
}

}  // namespace

testing::AssertionResult matches_oracle(const std::vector<oracle::Step>& steps, const TestImage& input,
                                        const TestImage& output, ComparisonCounts* counts) {
    const SampleType type = output.format().type;
    const double white = oracle::FormatLayout(output.format()).white();
    const oracle::Image source = oracle::decoded(image_of(input), input.format());
    const bool repacks = steps.empty() && oracle::is_repack(input.format(), output.format());
    const Numbers expected = repacks ? samples_of(image_of(input)) : evaluate(steps, source, output.format());
    const Numbers actual = samples_of(image_of(output));
    if (actual.size() != expected.size()) return testing::AssertionFailure() << "the sizes differ";
    double largest = 0;
    for (const double value : expected) {
        if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
    }

    std::vector<Numbers> perturbed;
    const auto is_sensitive = [&](std::size_t n, double margin) {
        for (int perturbation = 0; perturbation < perturbation_count; ++perturbation) {
            if (perturbation == std::ssize(perturbed))
                perturbed.push_back(evaluate_perturbed(steps, source, output.format(), perturbation));
            if (!(std::abs(perturbed[perturbation][n] - expected[n]) <= margin)) return true;
        }
        return false;
    };
    for (std::size_t n = 0; n < actual.size(); ++n) {
        const double wanted = as_stored(expected[n], type);
        const double allowed = tolerance(type, white, wanted, largest);
        const double found = actual[n];
        if (std::abs(found - wanted) <= allowed || found == wanted ||
            (std::isnan(found) && std::isnan(wanted))) {
            if (counts != nullptr) ++counts->compared;
        } else if (counts != nullptr && is_sensitive(n, std::min(allowed / 2, 2e-5 * largest))) {
            ++counts->excused;
        } else {
            const std::size_t pixel = n / output.format().channels;
            const auto [width, height] = output.size();
            return testing::AssertionFailure()
                   << "pixel (" << pixel % width << ", " << pixel / width << ") of " << width << "x" << height
                   << ", channel " << n % output.format().channels << " is " << found << ", not " << wanted
                   << " within " << allowed;
        }
    }
    if (const pixweld::Format& format = output.format(); format.padding != pixweld::Padding::none) {
        const Numbers stored = output.samples();
        const int first = format.padding == pixweld::Padding::first ? 0 : format.channels - 1;
        for (std::size_t n = first; n < stored.size(); n += format.channels) {
            if (stored[n] != white) return testing::AssertionFailure() << "an unused sample is " << stored[n];
        }
    }
    const testing::AssertionResult untouched = output.has_untouched_padding();
    return untouched ? output.has_zero_spare_bits() : untouched;
}

}  // namespace support
