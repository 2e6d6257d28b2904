// Completes the formats of arrays in memory by the rules that apply to files, so that a front end's call on
// an array gives the same samples as `pixweld run` with the same options.
#pragma once

#include "pixweld/files.hpp"

namespace pixweld {

/// Whether a step, such as `normalize`, chooses the result's sample type when the caller names none.
bool steps_choose_sample_type(const Pipeline& pipeline);

/// Completes the format of a result whose sample type and channels are already chosen: its alpha is
/// premultiplied if the input's is, and its white follows `keep_values` and `rescale`. Throws a UsageError if
/// the change of type needs one of these options and has neither.
void set_result_alpha_and_white(const Pipeline& pipeline, const Format& input, Format& result,
                                const FileOptions& options);

/// If `input` is YUV, sets how its samples are interpreted, from the options or else from its size.
void set_input_yuv(Format& input, Size size, const FileOptions& options);

/// If `result` is YUV, sets how its samples are interpreted. `size` is the result's, and `input` has been
/// through `set_input_yuv`.
void set_result_yuv(const Format& input, Format& result, Size size, const FileOptions& options);

}  // namespace pixweld
