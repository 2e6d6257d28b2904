// Cutting a chain into the kernels that a GPU runs one after the other.
#pragma once

#include <string>
#include <vector>

#include "plan/layout.hpp"

namespace pixweld {

/// One launch. It reads what the part before has written, or the input if it is the first or restores.
struct Part {
    Kernel kernel;
    Layout layout;
};

/// Whether a resize takes the channels a few at a time, with a job for each group.
inline bool in_groups(const Part& part) {
    return part.layout.engine == Engine::resize && part.layout.exchange == 0;
}

inline int channels_at_once(const Part& part) { return in_groups(part) ? part.layout.bands : max_channels; }

/// What the planner may do. Tests take some of it away, to see that no plan changes a result.
struct Freedom {
    bool fuse = true;
    bool march = true;
    bool separable = true;
    bool tile = true;
};

/// Cuts where a buffer costs less than the halo that would be recomputed without it, and where no engine can
/// go on.
std::vector<Part> partition(const Kernel& chain, const Machine& machine = {}, const Freedom& freedom = {});

/// `part` in blocks that can take turns with those of other such parts, if it has a layout for that.
std::optional<Part> for_shared_launch(const Part& part, const Machine& machine);

/// The plan in words, with the bytes that it moves for an image of `size`.
std::string describe(const Plan& plan, Size size, const Machine& machine = {});

}  // namespace pixweld
