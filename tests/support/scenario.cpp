#include "support/scenario.hpp"

#include <algorithm>
#include <cstdlib>

#include "support/choices.hpp"

namespace support {
namespace {

using pixweld::SampleType;

void choose_output(Random& random, Scenario& scenario, const oracle::Image& shape) {
    scenario.output =
        format_for(random, shape.pixels[0], random() % 2 == 0 ? scenario.input.type : random_type(random));
}

}  // namespace

std::string Scenario::describe() const {
    return to_string(input) + " -> " + oracle::text_of(steps) + " -> " + to_string(output);
}

Scenario random_scenario(Random& random) {
    oracle::Image shape = random_shape(random, {1, 1, 2, 3, 3, 3, 3, 4, 5, 7, 17, 60});
    Scenario scenario;
    scenario.input = format_for(random, shape.pixels[0], random_type(random));
    add_pointwise_steps(random, random() % 5, scenario.steps, shape);
    choose_output(random, scenario, shape);
    return scenario;
}

Scenario random_filter_scenario(Random& random) {
    oracle::Image shape = random() % 8 == 0 ? random_shape(random, {5, 7, 17, 60})
                                            : random_shape(random, {1, 1, 1, 2, 3, 3, 3, 4});
    // Rank filters on stored integers have code paths of their own, so make them frequent.
    const bool ranks_integers = random() % 4 == 0;
    const SampleType type =
        ranks_integers ? one_of(random, {SampleType::u8, SampleType::u8, SampleType::u8, SampleType::u16,
                                         SampleType::u16, SampleType::i8, SampleType::i16})
                       : random_type(random);
    Scenario scenario;
    scenario.input = format_for(random, shape.pixels[0], type);
    const bool mixes_borders = random() % 3 == 0;
    oracle::BorderSpec border = random_border(random);
    const auto add_a_few = [&] {
        add_pointwise_steps(random, one_of(random, {0, 0, 0, 1, 1, 2}), scenario.steps, shape);
    };
    if (!ranks_integers) add_a_few();
    for (int count = one_of(random, {1, 1, 2, 2, 3, 4}); count > 0; --count) {
        scenario.steps.push_back(ranks_integers && scenario.steps.empty() ? random_rank(random, border)
                                                                          : random_filter(random, border));
        add_a_few();
        if (mixes_borders) border = random_border(random);
    }
    choose_output(random, scenario, shape);
    return scenario;
}

BufferLayout random_buffer_layout(Random& random) {
    BufferLayout buffer_layout{one_of(random, {0, 0, 0, 1, 2, 3, 4, 8, 13}),
                               one_of(random, {0, 0, 0, 1, 5, 16, 64})};
    const std::uint64_t seed = random();
    buffer_layout.bottom_up = seed % 6 == 0;
    // The planes' settings have their own generator, so a layout takes only one number for all of them.
    Random planes(seed);
    buffer_layout.gap = one_of(planes, {0, 0, 0, 0, 1, 16, 35});
    buffer_layout.plane_padding_step = one_of(planes, {0, 0, 0, 1, 6, 16});
    buffer_layout.planes_reversed = planes() % 4 == 0;
    return buffer_layout;
}

int rounds(int count) {
    const char* effort = std::getenv("PIXWELD_TEST_EFFORT");
    return effort == nullptr ? count : std::max(1, static_cast<int>(count * std::stod(effort)));
}

}  // namespace support
