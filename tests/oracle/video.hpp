// The oracle's conversions between stored samples and the RGB image that steps work on, including YUV
// matrices, ranges and chroma subsampling.
#pragma once

#include "oracle/oracle.hpp"

namespace oracle {

/// Makes an image from code values in the channel order of a FormatLayout. YUV is not converted: it stays Y,
/// U and V, as fractions of the largest code value.
Image unpacked(const Numbers& samples, pixweld::Size size, const pixweld::Format& format);

/// Converts an unpacked image to the one that steps work on: YUV becomes RGB at full resolution.
Image decoded(Image image, const pixweld::Format& format);

/// The inverse of `decoded`: converts the result of the steps to an unpacked image of `format`. Nothing is
/// rounded or clipped.
Image encoded(Image image, const pixweld::Format& format);

/// Whether the empty pipeline between these formats must keep the YUV samples unchanged.
bool is_repack(const pixweld::Format& from, const pixweld::Format& to);

}  // namespace oracle
