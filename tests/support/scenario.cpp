#include "support/scenario.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "oracle/samples.hpp"

namespace support {
namespace {

using oracle::Numbers;
using pixweld::Alpha;
using pixweld::SampleType;

template <class Value>
Value one_of(Random& random, std::initializer_list<Value> values) {
    return values.begin()[random() % values.size()];
}

double between(Random& random, double low, double high) {
    return std::round(std::uniform_real_distribution(low, high)(random) * 1000) / 1000;
}

Numbers numbers(Random& random, std::size_t count, double low, double high) {
    Numbers result(count);
    for (double& number : result) number = between(random, low, high);
    return result;
}

SampleType random_type(Random& random) {
    return random() % 3 == 0 ? SampleType::u8 : static_cast<SampleType>(random() % 9);
}

oracle::Step random_step(Random& random, const oracle::Pixel& shape) {
    const std::size_t colors = shape.colors.size();
    const std::size_t count = random() % 2 == 0 ? 1 : colors;
    const auto curve = [&] { return one_of(random, {"linear", "srgb", "bt709", "pq", "hlg"}); };
    const auto results = [&] {
        return random() % 2 == 0 ? std::min<std::size_t>(colors, 20) : 1 + random() % 4;
    };
    switch (random() % 12) {
        case 0: return oracle::exposure(between(random, 0.2, 2));
        case 1: return oracle::linear(numbers(random, count, -1.5, 1.5), numbers(random, 1, -0.3, 0.6));
        case 2: return oracle::normalize(numbers(random, 1, -0.2, 0.5), numbers(random, count, 0.6, 2));
        case 3: return oracle::gamma(between(random, 0.4, 3));
        case 4: return oracle::invert();
        case 5: return oracle::absolute();
        case 6: return oracle::clamp(between(random, -0.2, 0.3), between(random, 0.5, 1.1));
        case 7: return oracle::threshold(between(random, 0.1, 0.9));
        case 8: return oracle::gray(one_of(random, {"bt601", "bt709", "mean"}));
        case 9: {
            std::vector<int> picks(results());
            for (int& pick : picks) pick = static_cast<int>(random() % colors);
            const bool keeps_alpha = shape.kind != Alpha::none && random() % 4 != 0;
            return oracle::channels(picks, keeps_alpha ? static_cast<int>(colors) : -1);
        }
        case 10: {
            std::vector<Numbers> rows(results());
            const double reach = 2 / static_cast<double>(colors);
            for (Numbers& row : rows) row = numbers(random, colors, -reach / 2, reach);
            return oracle::color_matrix(rows,
                                        numbers(random, random() % 2 == 0 ? 1 : rows.size(), -0.2, 0.2));
        }
        default: {
            const char* source = curve();
            return oracle::transfer(source, curve());
        }
    }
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

/// The colours and then alpha, with every value moved by `nudge` times a float32 error before each step.
Numbers evaluate(const std::vector<oracle::Step>& steps, oracle::Pixel pixel, double nudge, bool alternate) {
    for (const oracle::Step& step : steps) {
        double direction = nudge;
        for (double& color : pixel.colors) {
            color += direction * 3e-7 * std::max(std::abs(color), 0.25);
            if (alternate) direction = -direction;
        }
        step.apply(pixel);
        if (alternate) nudge = -nudge;
    }
    if (pixel.kind != Alpha::none) pixel.colors.push_back(pixel.alpha);
    return pixel.colors;
}

/// With white at 1.
double tolerance(SampleType type, double expected, double largest) {
    if (type == SampleType::f16) return 1e-5 * largest + std::max(std::abs(expected) / 2048, 0x1p-25);
    if (oracle::is_float(type)) return 1e-5 * largest;
    const double code = 1 / oracle::white(type);
    return size_of(type) == 1 ? 0.51 * code : size_of(type) == 2 ? code : 1e-5;
}

double as_stored(double value, SampleType type) {
    if (oracle::is_float(type)) {
        return std::abs(value) >= (type == SampleType::f16 ? 65520 : 0x1p128) ? value * HUGE_VAL : value;
    }
    return std::isnan(value) ? 0 : std::clamp(value, oracle::lowest(type) / oracle::white(type), 1.0);
}

}  // namespace

std::string Scenario::describe() const {
    return to_string(input) + " -> " + oracle::text_of(steps) + " -> " + to_string(output);
}

Scenario random_scenario(Random& random) {
    oracle::Pixel shape;
    shape.colors.resize(one_of(random, {1, 1, 2, 3, 3, 3, 3, 4, 5, 7, 17, 60}));
    shape.kind = one_of(random, {Alpha::none, Alpha::none, Alpha::straight, Alpha::premultiplied});
    Scenario scenario;
    scenario.input = format_for(random, shape, random_type(random));
    for (std::size_t count = random() % 5; count > 0; --count) {
        scenario.steps.push_back(random_step(random, shape));
        scenario.steps.back().apply(shape);
    }
    scenario.output =
        format_for(random, shape, random() % 2 == 0 ? scenario.input.type : random_type(random));
    return scenario;
}

Placement random_placement(Random& random) {
    return {one_of(random, {0, 0, 0, 1, 2, 3, 4, 8, 13}), one_of(random, {0, 0, 0, 1, 5, 16, 64}),
            random() % 6 == 0};
}

int rounds(int count) {
    const char* effort = std::getenv("PIXWELD_TEST_EFFORT");
    return effort == nullptr ? count : std::max(1, static_cast<int>(count * std::stod(effort)));
}

testing::AssertionResult matches_oracle(const std::vector<oracle::Step>& steps, const Canvas& input,
                                        const Canvas& output, Coverage* coverage) {
    const SampleType type = output.format().type;
    const auto source = [&](std::int64_t n) {
        return oracle::read_pixel(&input.bytes[input.offset_of(n)], input.format());
    };
    std::vector<Numbers> expected;
    double largest = 0;
    for (std::int64_t n = 0; n < input.pixels(); ++n) {
        expected.push_back(evaluate(steps, source(n), 0, false));
        for (const double value : expected.back())
            largest = std::isfinite(value) ? std::max(largest, std::abs(value)) : largest;
    }

    for (std::int64_t n = 0; n < input.pixels(); ++n) {
        const Numbers actual =
            evaluate({}, oracle::read_pixel(&output.bytes[output.offset_of(n)], output.format()), 0, false);
        for (std::size_t channel = 0; channel < actual.size(); ++channel) {
            const double wanted = as_stored(expected[n][channel], type);
            const double allowed = tolerance(type, wanted, largest);
            const double found = actual[channel];
            if (std::abs(found - wanted) <= allowed || found == wanted ||
                (std::isnan(found) && std::isnan(wanted))) {
                if (coverage != nullptr) ++coverage->compared;
                continue;
            }
            const auto is_sensitive = [&](double nudge, bool alternate) {
                const double moved = evaluate(steps, source(n), nudge, alternate)[channel];
                return !(std::abs(moved - expected[n][channel]) <= std::min(allowed / 2, 2e-5 * largest));
            };
            if (coverage == nullptr || !(is_sensitive(1, false) || is_sensitive(-1, false) ||
                                         is_sensitive(1, true) || is_sensitive(-1, true))) {
                return testing::AssertionFailure() << "pixel " << n << ", channel " << channel << " is "
                                                   << found << ", not " << wanted << " within " << allowed;
            }
            ++coverage->excused;
        }
    }
    return output.has_untouched_padding();
}

}  // namespace support
