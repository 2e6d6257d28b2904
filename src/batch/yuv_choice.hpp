// What the YUV of frames is taken to mean at either end, and the format that Y4M is written in.
#pragma once

#include "codecs/codec.hpp"

namespace pixweld {

/// What YUV means at either end: as it is `stated`, where the options do not say otherwise.
Yuv source_yuv(const Yuv& stated, const FileOptions& options);
Yuv target_yuv(const Yuv& stated, const FileOptions& options);

/// The meaning of the YUV `target` that is made from `source` and written to a file.
Yuv written_yuv(const Format& source, const Format& target, Container to, const FileOptions& options);

/// The format of Y4M that loses least of `format`.
Format y4m_format(const Format& format, const FileOptions& options, Findings& findings);

/// For the summary: what the YUV at either end was taken to mean, and on whose word.
std::vector<std::string> describe_yuv(const Page& page, const Format& source, const Format& target,
                                      const FileOptions& options);

}  // namespace pixweld
