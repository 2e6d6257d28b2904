// How a mask gets through the steps, which know only nodata.
//
// Where pixels only move, the mask is one more channel, and what lies under it stays. Otherwise the image is
// widened to floats, which have a value to spare for nodata.
#pragma once

#include "files/policy/samples/stages.hpp"

namespace pixweld {

/// Leaves the pixels as they are, and masks those whose channels all match `nodata_pixel`.
PixelStage mask_matching_stage(const Format& format, std::vector<double> nodata_pixel);

// These add the mask as a last channel, and take it off again.
PixelStage mask_joining_stage(const Format& format);
PixelStage mask_splitting_stage(const Format& format);

/// Makes nodata of every band of a masked pixel.
PixelStage mask_widening_stage(const Format& format);

/// The way back to `format` for the steps' result on `widened`. A masked pixel becomes `fill`.
PixelStage mask_narrowing_stage(const Format& widened, const Format& format, std::vector<double> fill);

}  // namespace pixweld
