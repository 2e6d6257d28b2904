// Shortens Y4M's header lines so that FFmpeg, which has small buffers for them, can read them.
//
// Lines that fit keep their tags. The others lose redundant tags first, then the last digits of the pixel
// aspect ratio, and only then extension tags, which is reported as a loss.
#pragma once

#include "codecs/findings.hpp"
#include "codecs/frames/tags.hpp"

namespace pixweld::y4m {

/// `color_space` is the stream's colour space, spelled as in the C tag.
void fit_header(StreamTags& tags, std::string_view color_space, Findings& findings);

void fit_frame_line(StreamTags& tags, Findings& findings);

}  // namespace pixweld::y4m
