// Compares pixweld's result with the oracle's, within the accuracy that the manual states.
#pragma once

#include "oracle/oracle.hpp"
#include "support/test_image.hpp"

namespace support {

/// How many samples were within the tolerance, and how many others were excused.
struct ComparisonCounts {
    std::size_t compared = 0;
    std::size_t excused = 0;
};

/// Checks that `output` is the result of `steps` on `input`, and that its padding is untouched.
///
/// If `counts` is given, a sample is excused where a float32 rounding error between two steps could move it
/// by a large part of the tolerance, as beside a threshold. The caller must then check that few were excused.
testing::AssertionResult matches_oracle(const std::vector<oracle::Step>& steps, const TestImage& input,
                                        const TestImage& output, ComparisonCounts* counts = nullptr);

}  // namespace support
