// Seeded random pipelines with formats that suit them.
#pragma once

#include "support/comparison.hpp"

namespace support {

struct Scenario {
    std::vector<oracle::Step> steps;
    pixweld::Format input;
    pixweld::Format output;

    std::string describe() const;
};

/// Up to 4 pointwise steps.
Scenario random_scenario(Random& random);

/// 1 to 4 filters, with windows up to 21 pixels wide, among pointwise steps.
Scenario random_filter_scenario(Random& random);

struct SizedScenario : Scenario {
    pixweld::Size input_size;
    pixweld::Size output_size;

    /// At a random placement. One in four is filled wildly, if that is allowed.
    Canvas input_canvas(Random& random, bool maybe_wild = true) const;
    Canvas output_canvas(Random& random) const;

    std::string describe() const;
};

/// Any pairing of memory formats, mostly packings, with no steps, pointwise steps or filters.
SizedScenario random_format_scenario(Random& random, pixweld::Size largest = {100, 12});

/// 1 to 3 of resize, crop, flip and rotate, among other steps and between any formats. No image on the way
/// has a side beyond the longer of `largest`.
SizedScenario random_reshape_scenario(Random& random, pixweld::Size largest = {70, 40});

/// The same, or filters alone, between formats that have nodata. Its canvases then have holes.
SizedScenario random_nodata_scenario(Random& random, pixweld::Size largest);

/// With a random meaning, if it is YUV.
pixweld::Format random_named_format(Random& random, const std::string& name);

Placement random_placement(Random& random);

/// `count`, times PIXWELD_TEST_EFFORT if that is set.
int rounds(int count);

}  // namespace support
