// Checks that a region of interest, computed alone, has the same bytes as that part of the whole result.
#pragma once

#include "support/scenario.hpp"

namespace support {

/// Computes random rectangles of a random pipeline's result on `device`, each from only the input that its
/// RoiPlan names, and compares them with the whole result from the CPU.
void expect_rois_of_random_pipeline_match_whole(Random& random, pixweld::Size largest, pixweld::Device device,
                                                int rectangles);

void expect_rois_match_whole(Random& random, const std::string& text, const TestImage& input,
                             const pixweld::Format& output, pixweld::Device device, int rectangles);

}  // namespace support
