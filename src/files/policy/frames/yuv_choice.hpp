// Chooses the YUV matrix, range and chroma siting of input and output frames, and the pixel format of a Y4M
// output.
//
// Y4M, raw frames and arrays cannot record a matrix. Unless the options name one, it is the one that players
// assume: BT.601 for standard definition and for JPEG-style YUV, and otherwise BT.709.
#pragma once

#include "codecs/codec.hpp"
#include "pixweld/pipeline.hpp"

namespace pixweld {

/// The YUV parameters of input frames of `size`: those of the `stated` format, overridden by the options.
Yuv source_yuv(const Format& stated, Size size, const FileOptions& options);

/// The YUV parameters of a result whose size is `result`. If `source` is YUV, its parameters must come from
/// `source_yuv`.
Yuv target_yuv(const Format& source, Size result, const FileOptions& options);

/// Like `target_yuv`, for a `target` that `steps` make from a source of `size` and that is written to a file.
/// For Y4M, it prefers the siting and the matrix that readers will assume.
Yuv written_yuv(const Pipeline& steps, Size size, const Format& source, Format target, Container to,
                const FileOptions& options);

/// Whether the `input` format or the requested output format has subsampled chroma. A side that a resize
/// derives from the aspect ratio is then rounded to an even number.
bool has_even_sides(const Format& input, const FileOptions& options);

/// The Y4M pixel format that represents `format` with the least loss.
Format y4m_format(const Format& format, const FileOptions& options, Findings& findings);

/// Notes for the summary that give the YUV parameters of the input and the output, and the source of each: an
/// option, the stream or an assumption.
std::vector<std::string> describe_yuv(const Page& page, const Format& source, const Format& target,
                                      bool skips_chroma_filters, const FileOptions& options);

}  // namespace pixweld
