// A kernel as the engines for frames take it.
#pragma once

#include <optional>
#include <vector>

#include "pixweld/device/values/color.hpp"
#include "plan/plan.hpp"

namespace pixweld {

/// Both kernels are on floats, and only their operations count.
struct Legs {
    Kernel front;  ///< All that there is, if there are no reshapes.
    std::vector<Reshape> reshapes;
    Kernel back;

    // See device::TapFacts.
    int picked = 0;  ///< As in Reshape.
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
std::optional<Legs> legs_of(const Kernel& kernel);

/// The sources of the columns and of the rows of a kernel's result, as one map after another from the input.
struct AxisMaps {
    std::vector<AxisMap> across;
    std::vector<AxisMap> down;
};

AxisMaps axis_maps(const Kernel& kernel, Size input);

/// Whether the result's columns come from the input's rows.
bool transposes(const Kernel& kernel);

}  // namespace pixweld
