// Keeps the lines of a Y4M stream readable by FFmpeg, which has small buffers for them.
//
// Lines that it can read stay as they are. The others lose what is redundant first, then the last digits of
// the pixel aspect, and only then tags of extensions, which is reported as a loss.
#pragma once

#include "codecs/findings.hpp"
#include "codecs/frames/tags.hpp"

namespace pixweld::y4m {

/// `color_space` is the one that the tags mean, as the tag C spells it.
void fit_header(StreamTags& tags, std::string_view color_space, Findings& findings);

void fit_frame_line(StreamTags& tags, Findings& findings);

}  // namespace pixweld::y4m
