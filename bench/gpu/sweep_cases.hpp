// The surroundings of the GPU rows: other sizes, formats, borders, radii and chains.
#pragma once

#include <string>
#include <vector>

#include "npp_peers.hpp"

namespace bench {

struct SweepStep {
    std::string text;
    double work;  ///< For each sample of its input: the taps or the cells of its windows.
    NppPeer peer = {};
    bool averages = false;   ///< Under nodata it is twice the work, as the weights are summed too.
    double shared_work = 0;  ///< For each pixel, whatever its channels.
};

struct SweepCase {
    std::string name;
    std::vector<SweepStep> steps;
    pixweld::Format input;
    pixweld::Format output;
    std::string neighbour = {};  ///< The name of a case that differs in one thing.
    pixweld::Size size = {3840, 2160};
    bool misaligned =
        false;  ///< It starts one sample past an aligned address, and its pitch is odd in samples.

    std::string pipeline() const;
    double work() const;
};

/// A view of `size` at the start of `arena`. See SweepCase::misaligned.
pixweld::View view_in(const pixweld::Image& arena, pixweld::Size size, const pixweld::Format& format,
                      bool misaligned = false);

/// Each comes after its neighbour.
std::vector<SweepCase> sweep_cases();

}  // namespace bench
