#include "files/policy/type_change.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/formats.hpp"
#include "files/policy/format_choice.hpp"
#include "pixweld/error.hpp"
#include "runtime/pipeline_access.hpp"

namespace pixweld {
namespace {

bool is_picture_type(SampleType type) {
    return type == SampleType::u8 || type == SampleType::u16 || is_float(type);
}

bool sets_range(const Pipeline& pipeline) {
    return std::ranges::any_of(PipelineAccess::steps(pipeline),
                               [](const Step& step) { return step.definition->sets_range; });
}

}  // namespace

void check_type_options(const FileOptions& options) {
    if (options.keep_values && options.rescale)
        throw UsageError("`--keep-values` and `--rescale` contradict each other: give one of them");
}

void choose_white(const Pipeline& pipeline, const Format& source, Format& target,
                  const FileOptions& options) {
    check_type_options(options);
    const double white = white_of(source);
    if (white == white_of(target) || options.rescale) return;
    const bool can_keep = !source.is_yuv() && target.packing == nullptr;
    if (options.keep_values) {
        if (!can_keep) throw UsageError("`--keep-values` does not apply to YUV or to a packed format");
        target.white = white;
        return;
    }
    if ((is_picture_type(source.type) && is_picture_type(target.type)) || sets_range(pipeline)) return;
    throw UsageError(fmt::format(
        "the change from {} to {} needs {}`--rescale`, which maps white to white, so that {} becomes {}",
        type_name(source), type_name(target),
        can_keep ? "either `--keep-values`, which keeps the numbers, or " : "", white, white_of(target)));
}

}  // namespace pixweld
