// Handles grey Y4M streams that are tagged as limited range, with black at 16 and white at 235.
//
// A grey Format cannot express a range, so steps are added before and after the user's to convert it.
#pragma once

#include "codecs/codec.hpp"
#include "runtime/pipeline_access.hpp"

namespace pixweld {

/// Whether the page is grey Y4M that is tagged as limited range, and the options do not override that.
bool is_limited_gray(const Page& page, const FileOptions& options);

/// Whether the page is limited-range grey, and a Y4M result in the format `target` should be so too.
bool keeps_limited_gray(const Page& page, const Format& target, const FileOptions& options);

/// For a limited-range grey page, adds to `variant` a step that expands it to full range, and one that
/// compresses it again if the output keeps that range.
void add_gray_range_steps(PipelineVariant& variant, const Page& page, const Format& target, Container to,
                          const FileOptions& options);

}  // namespace pixweld
