// What the YUV of frames is taken to mean at either end, and the format that Y4M is written in.
//
// Neither Y4M, raw frames nor an array can name a matrix. Where the options name none either, it is the one
// that players assume: BT.601 for standard definition and for JPEG's YUV, and else BT.709.
#pragma once

#include "codecs/codec.hpp"
#include "pixweld/pipeline.hpp"

namespace pixweld {

/// The meaning of YUV frames of `size`: as their format states it, where the options do not say otherwise.
Yuv source_yuv(const Format& stated, Size size, const FileOptions& options);

/// The meaning of a YUV result of the size `result`. A YUV `source` has its meaning from `source_yuv`.
Yuv target_yuv(const Format& source, Size result, const FileOptions& options);

/// The same for a `target` that the steps make from a source of `size`, and that is written to a file.
Yuv written_yuv(const Pipeline& steps, Size size, const Format& source, Format target, Container to,
                const FileOptions& options);

/// Whether frames of the format `input`, or those that the options make of them, have subsampled chroma. The
/// sides that a resize derives are then rounded to even numbers.
bool has_even_sides(const Format& input, const FileOptions& options);

/// The format of Y4M that loses least of `format`.
Format y4m_format(const Format& format, const FileOptions& options, Findings& findings);

/// For the summary: what the YUV at either end was taken to mean, and on whose word.
std::vector<std::string> describe_yuv(const Page& page, const Format& source, const Format& target,
                                      bool skips_chroma_filters, const FileOptions& options);

}  // namespace pixweld
