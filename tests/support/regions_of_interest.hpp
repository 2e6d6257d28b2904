#pragma once

#include "support/scenario.hpp"

namespace support {

/// Computes random rectangles of a random chain's result on `device`, each from its excerpt of the input
/// alone, and compares them with the whole result on the CPU.
void expect_excerpts_of_random_chain(Random& random, pixweld::Size largest, pixweld::Device device,
                                     int rectangles);

void expect_excerpts(Random& random, const std::string& text, const Canvas& input,
                     const pixweld::Format& output, pixweld::Device device, int rectangles);

}  // namespace support
