// Splits a chain into the parts that the frame and resize engines run: the operations before the resamples,
// the resamples themselves, and the operations after them. Also gives the source position of each output row
// and column.
#pragma once

#include <optional>
#include <vector>

#include "ir/plan.hpp"
#include "pixweld/device/values/color.hpp"

namespace pixweld {

/// `front` and `back` are chains on floats. Only their operations are meaningful, not their formats.
struct FrameSplit {
    OpChain front;  ///< The whole chain if there are no resamples.
    std::vector<Resample> resamples;
    OpChain back;

    // Properties of the taps and samples that allow shorter code. See device::TapTraits.
    int nearest_channels =
        0;  ///< The number of trailing channels that take the nearest source, as in Resample.
    bool only_copies = true;
    bool sparse = true;   ///< Whether few results share a source, as with all filters but Lanczos and cubic.
    bool finite = false;  ///< Whether the samples that are resampled are known to be finite.
    bool signed_zeros = true;  ///< Whether the sign of a zero could show in the result.

    /// Whether the exgest averages the pixels that share a chroma sample. The filters for that are then not
    /// in `front` or `back`.
    bool averages = false;
    /// How the ingest interpolates chroma vertically. The filter for that is then not in `front`.
    values::ChromaTaps interpolation = values::ChromaTaps::none;
};

/// Unset if the resamples cannot be merged into one table of taps for each axis.
std::optional<FrameSplit> frame_split_of(const OpChain& chain);

/// The maps from a chain's input to the columns and to the rows of its result, in the order that they apply.
struct AxisMaps {
    std::vector<AxisMap> across;
    std::vector<AxisMap> down;
};

AxisMaps axis_maps(const OpChain& chain, Size input);

/// Whether the result's columns come from the input's rows.
bool transposes(const OpChain& chain);

}  // namespace pixweld
