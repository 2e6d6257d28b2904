// A kernel as the engines for frames take it.
#pragma once

#include <optional>
#include <vector>

#include "ir/plan.hpp"
#include "pixweld/device/values/color.hpp"

namespace pixweld {

/// Both kernels are on floats, and only their operations count.
struct FrameSplit {
    OpChain front;  ///< All that there is, if there are no reshapes.
    std::vector<Resample> resamples;
    OpChain back;

    // See device::TapFacts.
    int picked = 0;  ///< As in Resample.
    bool copies = true;
    bool sparse = true;
    bool finite = false;
    bool signed_zeros = true;

    /// The filters that make shared chroma the mean of its pixels are left to the exgest.
    bool averages = false;
    /// The filter that interpolates chroma down the columns is left to the ingest.
    values::ChromaTaps interpolation = values::ChromaTaps::none;
};

/// Unset if the reshapes do not come down to one table of taps for each axis.
std::optional<FrameSplit> frame_split_of(const OpChain& chain);

/// The sources of the columns and of the rows of a kernel's result, as one map after another from the input.
struct AxisMaps {
    std::vector<AxisMap> across;
    std::vector<AxisMap> down;
};

AxisMaps axis_maps(const OpChain& chain, Size input);

/// Whether the result's columns come from the input's rows.
bool transposes(const OpChain& chain);

}  // namespace pixweld
