// Scenarios: seeded random pipelines, with input and output formats that suit them. The same seed always
// gives the same scenario.
#pragma once

#include "support/comparison.hpp"

namespace support {

struct Scenario {
    std::vector<oracle::Step> steps;
    pixweld::Format input;
    pixweld::Format output;

    std::string describe() const;
};

/// A scenario of up to 4 pointwise steps.
Scenario random_scenario(Random& random);

/// A scenario of 1 to 4 filters, with windows up to 21 pixels wide, among pointwise steps.
Scenario random_filter_scenario(Random& random);

/// A scenario that also fixes the sizes of its images.
struct SizedScenario : Scenario {
    pixweld::Size input_size;
    pixweld::Size output_size;

    /// A random input with a random buffer layout. One in four is filled with random bits, if that is
    /// allowed.
    TestImage random_input(Random& random, bool allow_random_bits = true) const;
    TestImage blank_output(Random& random) const;

    std::string describe() const;
};

/// A scenario between any two memory formats, mostly packed ones, with no steps, pointwise steps or filters.
SizedScenario random_format_scenario(Random& random, pixweld::Size largest = {100, 12});

/// A scenario with 1 to 3 of resize, crop, flip and rotate, among other steps and between any formats. No
/// intermediate image has a side above the longer side of `largest`.
SizedScenario random_geometry_scenario(Random& random, pixweld::Size largest = {70, 40});

/// A scenario of geometry, filters or pointwise steps between formats that have nodata. Its inputs contain
/// nodata samples.
SizedScenario random_nodata_scenario(Random& random, pixweld::Size largest);

/// The format of that name. A YUV format gets a random matrix, range, chroma filter and siting.
pixweld::Format random_named_format(Random& random, const std::string& name);

BufferLayout random_buffer_layout(Random& random);

/// The number of random cases to run: `count`, times PIXWELD_TEST_EFFORT if that is set.
int rounds(int count);

}  // namespace support
