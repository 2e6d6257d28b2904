#include "files/facade/array_formats.hpp"

#include "files/policy/frames/yuv_choice.hpp"
#include "files/policy/type_change.hpp"
#include "runtime/pipeline_access.hpp"
#include "steps/lowering.hpp"

namespace pixweld {

bool steps_choose_sample_type(const Pipeline& pipeline) {
    return result_type_of(PipelineAccess::steps(pipeline)).has_value();
}

void set_result_alpha_and_white(const Pipeline& pipeline, const Format& input, Format& result,
                                const FileOptions& options) {
    if (result.alpha != Alpha::none && input.alpha == Alpha::premultiplied) result.alpha = input.alpha;
    choose_white(pipeline, input, result, options);
}

void set_input_yuv(Format& input, Size size, const FileOptions& options) {
    if (input.is_yuv()) input.yuv = source_yuv(input, size, options);
}

void set_result_yuv(const Format& input, Format& result, Size size, const FileOptions& options) {
    if (result.is_yuv()) result.yuv = target_yuv(input, size, options);
}

}  // namespace pixweld
