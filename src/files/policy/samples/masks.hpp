// Converters that carry a validity mask through a pipeline, which itself knows only nodata values.
//
// If the steps only move pixels, the mask travels as an extra channel, and masked pixels keep their values.
// Otherwise the image is converted to floats, in which a spare value can serve as nodata.
#pragma once

#include "files/policy/samples/converters.hpp"

namespace pixweld {

/// Copies the pixels unchanged, and masks those whose channels all match `nodata_pixel`.
PixelConverter mask_matching_converter(const Format& format, std::vector<double> nodata_pixel);

// The first appends the mask as a last channel, and the second splits it off again.
PixelConverter mask_joining_converter(const Format& format);
PixelConverter mask_splitting_converter(const Format& format);

/// Converts the samples to floats, and sets every channel of a masked pixel to nodata.
PixelConverter mask_to_nodata_converter(const Format& format);

/// The inverse of `mask_to_nodata_converter`: converts the pipeline's result on `floats` back to `format` and
/// a mask. Masked pixels are set to `fill`.
PixelConverter nodata_to_mask_converter(const Format& floats, const Format& format, std::vector<double> fill);

}  // namespace pixweld
