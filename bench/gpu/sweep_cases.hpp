// The cases of the sweep: variations of the GPU rows with other sizes, formats, borders, radii and chains.
#pragma once

#include <string>
#include <vector>

#include "npp_peers.hpp"

namespace bench {

struct SweepStep {
    std::string text;
    double work;  ///< The taps or window cells for each input sample.
    NppPeer peer = {};
    bool averages = false;   ///< Nodata doubles this step's work, as the weights are summed too.
    double shared_work = 0;  ///< Work for each pixel that does not depend on the number of channels.
};

struct SweepCase {
    std::string name;
    std::vector<SweepStep> steps;
    pixweld::Format input;
    pixweld::Format output;
    std::string neighbour = {};  ///< The name of a case that differs from this one in one respect.
    pixweld::Size size = {3840, 2160};
    /// The image starts one sample past an aligned address, and its rows are padded by one sample (two for
    /// YUV).
    bool misaligned = false;

    std::string pipeline() const;
    double work() const;
};

/// A view of `size` at the start of `arena`. See SweepCase::misaligned.
pixweld::View view_in(const pixweld::Image& arena, pixweld::Size size, const pixweld::Format& format,
                      bool misaligned = false);

/// All cases, each listed after its neighbour.
std::vector<SweepCase> sweep_cases();

}  // namespace bench
