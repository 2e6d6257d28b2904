// Seeded random pipelines with formats that suit them, and their comparison with the oracle.
#pragma once

#include "oracle/oracle.hpp"
#include "support/canvas.hpp"

namespace support {

struct Scenario {
    std::vector<oracle::Step> steps;
    pixweld::Format input;
    pixweld::Format output;

    std::string describe() const;
};

Scenario random_scenario(Random& random);

Placement random_placement(Random& random);

/// `count`, times PIXWELD_TEST_EFFORT if that is set.
int rounds(int count);

struct Coverage {
    std::size_t compared = 0;
    std::size_t excused = 0;
};

/// Holds `output` to the stated accuracy. If `coverage` is given, a sample is excused where a float32
/// rounding error between two steps could move it by a good part of the tolerance, as beside a threshold.
testing::AssertionResult matches_oracle(const std::vector<oracle::Step>& steps, const Canvas& input,
                                        const Canvas& output, Coverage* coverage = nullptr);

}  // namespace support
