// Grey frames that a Y4M stream tags as of limited range, with black at 16 and white at 235.
//
// A format of grey has no range, so steps before and after the user's convert it.
#pragma once

#include "codecs/codec.hpp"
#include "runtime/pipeline_access.hpp"

namespace pixweld {

bool is_limited_gray(const Page& page, const FileOptions& options);

/// Whether a Y4M result in the format `target` is grey of limited range, as the page is.
bool keeps_limited_gray(const Page& page, const Format& target, const FileOptions& options);

/// Adds to `variant` the steps that take such a page to full range, and back if the output keeps its range.
void add_gray_range_steps(PipelineVariant& variant, const Page& page, const Format& target, Container to,
                          const FileOptions& options);

}  // namespace pixweld
