// The scenarios that fix their image sizes: memory formats and geometry.
#include <fmt/format.h>

#include <algorithm>

#include "oracle/video.hpp"
#include "support/choices.hpp"
#include "support/scenario.hpp"

namespace support {
namespace {

using pixweld::Alpha;
using pixweld::Format;
using pixweld::Size;

std::int64_t random_below(Random& random, std::int64_t limit) {
    return static_cast<std::int64_t>(random() % limit);
}

std::int64_t random_side(Random& random, std::int64_t most) {
    return 1 + random_below(random, random() % 5 == 0 ? std::min<std::int64_t>(most, 3) : most);
}

Format any_named_format(Random& random) {
    const std::vector<std::string> names =
        random() % 2 == 0 ? oracle::format_names() : oracle::packed_format_names();
    return random_named_format(random, names[random() % names.size()]);
}

Format unpacked_format(Random& random, const oracle::Pixel& shape, pixweld::SampleType type, bool planar) {
    Format format = format_for(random, shape, type);
    format.planar = planar;
    if (shape.colors.size() >= 3 && random() % 6 == 0) format.order = pixweld::ChannelOrder::gbr;
    return format;
}

oracle::Image shape_of(const Format& format) {
    return oracle::unpacked(oracle::Numbers(format.channels, 1), {1, 1}, format);
}

/// A named format that the result can be converted to, or else an unpacked format with the result's channels.
Format format_for_result(Random& random, const Format& input, const oracle::Pixel& shape, bool named) {
    Format format = any_named_format(random);
    const std::size_t colors = shape.colors.size();
    if (named && (colors == 1 || (colors == 3 && format.channels >= 3))) {
        if (format.alpha != Alpha::none && shape.kind != Alpha::none) format.alpha = shape.kind;
        // Often keep the input's YUV settings, so that some scenarios are exact repacks.
        if (format.is_yuv() && input.is_yuv() && random() % 2 == 0) format.yuv = input.yuv;
        return format;
    }
    const pixweld::SampleType type = random() % 2 == 0 ? input.type : random_type(random);
    return unpacked_format(random, shape, type, random() % 4 == 0);
}

void add_color_steps(Random& random, int count, SizedScenario& scenario, oracle::Image& shape) {
    for (; count > 0; --count) {
        if (shape.pixels[0].colors.size() < 3 || random() % 6 != 0) {
            add_pointwise_steps(random, 1, scenario.steps, shape);
            continue;
        }
        const auto step = one_of(random, {oracle::to_yuv, oracle::to_rgb});
        const int matrix = one_of(random, {601, 709, 2020});
        scenario.steps.push_back(step(matrix, one_of(random, {"limited", "full"})));
    }
}

void add_filter(Random& random, SizedScenario& scenario) {
    const oracle::BorderSpec border = random_border(random);
    scenario.steps.push_back(random_filter(random, border));
}

bool shares_chroma(const Format& format) { return oracle::FormatLayout(format).packed.chroma_step_x > 1; }

/// A resize of an image of `size`, to sides of at most `most`. With `may_derive`, the step may give only one
/// side or a scale.
oracle::Step random_resize(Random& random, Size size, std::int64_t most, bool may_derive) {
    const std::string filter = one_of(random, {"lanczos", "cubic", "linear", "area", "nearest"});
    const auto side = [&](std::int64_t before) {
        const std::int64_t any = random_side(random, most);
        return std::clamp<std::int64_t>(
            one_of(random, {any, any, any, any, before, before / 2, before / 3, before * 2, before + 1}), 1,
            most);
    };
    const std::int64_t width = side(size.width);
    const std::int64_t height = side(size.height);
    const int percent = one_of(random, {10, 25, 50, 50, 70, 100, 150, 200, 330});
    const oracle::Step derived =
        one_of(random, {oracle::resize(width, 0, filter), oracle::resize(0, height, filter),
                        oracle::resize_to_percent(percent, filter)});
    const Size after = derived.size_after(size);
    const bool fits = std::max(after.width, after.height) <= most;
    return may_derive && fits && random() % 3 == 0 ? derived : oracle::resize(width, height, filter);
}

oracle::Step random_geometry_step(Random& random, Size size, std::int64_t most, bool may_derive) {
    switch (random() % 8) {
        case 0: return oracle::flip(one_of(random, {"horizontal", "vertical"}));
        case 1: return oracle::rotate(one_of(random, {90, 180, 270}));
        case 2: {
            const std::int64_t width = 1 + random_below(random, size.width);
            const std::int64_t height = 1 + random_below(random, size.height);
            const std::int64_t left = random_below(random, size.width - width + 1);
            return oracle::crop(left, random_below(random, size.height - height + 1), width, height);
        }
        default: return random_resize(random, size, most, may_derive);
    }
}

SizedScenario start_scenario(Random& random, const Format& input, Size largest) {
    SizedScenario scenario;
    scenario.input = input;
    if (input.channels > 8) largest.width = std::max<std::int64_t>(largest.width / 4, 1);
    scenario.input_size = {random_side(random, largest.width), random_side(random, largest.height)};
    scenario.output_size = scenario.input_size;
    return scenario;
}

Format any_unpacked_format(Random& random, bool planar) {
    const oracle::Image shape = random() % 8 == 0 ? random_shape(random, {5, 7, 17, 60})
                                                  : random_shape(random, {1, 1, 2, 3, 3, 3, 4});
    const pixweld::SampleType type = random_type(random);
    return unpacked_format(random, shape.pixels[0], type, planar);
}

}  // namespace

TestImage SizedScenario::random_input(Random& random, bool allow_random_bits) const {
    TestImage test_image(input_size.width, input_size.height, input, random_buffer_layout(random));
    if (allow_random_bits && random() % 4 == 0) {
        test_image.fill_random_bits(random);
    } else {
        test_image.fill_random(random);
    }
    return test_image;
}

TestImage SizedScenario::blank_output(Random& random) const {
    return {output_size.width, output_size.height, output, random_buffer_layout(random)};
}

std::string SizedScenario::describe() const {
    const auto yuv_settings = [](const Format& format) {
        const pixweld::Yuv& yuv = format.yuv;
        return !format.is_yuv() ? "no YUV"
                                : fmt::format("{} {} {} {}", to_string(yuv.matrix), to_string(yuv.range),
                                              to_string(yuv.chroma), to_string(yuv.siting));
    };
    return fmt::format("{}x{} of {} ({} -> {})", input_size.width, input_size.height, Scenario::describe(),
                       yuv_settings(input), yuv_settings(output));
}

Format random_named_format(Random& random, const std::string& name) {
    Format format = Format::named(name);
    if (!format.is_yuv()) return format;
    format.yuv = {static_cast<pixweld::YuvMatrix>(random() % 3), static_cast<pixweld::YuvRange>(random() % 2),
                  static_cast<pixweld::ChromaFilter>(random() % 2),
                  static_cast<pixweld::ChromaSiting>(random() % 3)};
    return format;
}

SizedScenario random_format_scenario(Random& random, Size largest) {
    const Format input =
        random() % 5 == 0 ? any_unpacked_format(random, /*planar=*/true) : any_named_format(random);
    SizedScenario scenario = start_scenario(random, input, largest);
    oracle::Image shape = shape_of(input);
    add_color_steps(random, one_of(random, {0, 0, 0, 1, 2}), scenario, shape);
    for (int count = one_of(random, {0, 0, 0, 0, 1, 2}); count > 0; --count) {
        add_filter(random, scenario);
        add_color_steps(random, one_of(random, {0, 0, 1}), scenario, shape);
    }
    scenario.output = format_for_result(random, input, shape.pixels[0], random() % 5 != 0);
    return scenario;
}

SizedScenario random_geometry_scenario(Random& random, Size largest) {
    const Format input =
        random() % 3 == 0 ? any_named_format(random) : any_unpacked_format(random, random() % 5 == 0);
    SizedScenario scenario = start_scenario(random, input, largest);
    oracle::Image shape = shape_of(input);
    // The oracle derives a resize's other side without regard to the formats, so no side may be derived where
    // chroma is subsampled.
    const bool may_derive = !shares_chroma(input) && random() % 3 != 0;
    const bool bare = random() % 3 == 0;
    const auto add_others = [&] {
        if (bare) return;
        add_color_steps(random, one_of(random, {0, 0, 1}), scenario, shape);
        if (random() % 3 == 0) add_filter(random, scenario);
    };
    add_others();
    for (int count = one_of(random, {1, 1, 1, 2, 2, 3}); count > 0; --count) {
        scenario.steps.push_back(random_geometry_step(random, scenario.output_size,
                                                      std::max(largest.width, largest.height), may_derive));
        scenario.output_size = scenario.steps.back().size_after(scenario.output_size);
        add_others();
    }
    do {
        scenario.output = format_for_result(random, input, shape.pixels[0], random() % 3 == 0);
    } while (may_derive && shares_chroma(scenario.output));
    return scenario;
}

}  // namespace support
