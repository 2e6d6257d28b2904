#include "files/policy/frames/gray_range.hpp"

#include <fmt/format.h>

#include "codecs/frames/y4m.hpp"
#include "core/formats.hpp"

namespace pixweld {
namespace {

/// The black level of limited range and the distance from black to white, as fractions of the format's
/// maximum.
struct LimitedLevels {
    explicit LimitedLevels(const Format& format) {
        const double code_of_8_bits = (white_of(format) + 1) / 256 / white_of(format);
        black = 16 * code_of_8_bits;
        span = 219 * code_of_8_bits;
    }

    double black;
    double span;
};

}  // namespace

bool is_limited_gray(const Page& page, const FileOptions& options) {
    return page.stream && !page.format.is_yuv() && y4m::range_of(*page.stream) == YuvRange::limited &&
           options.range != YuvRange::full;
}

bool keeps_limited_gray(const Page& page, const Format& target, const FileOptions& options) {
    return is_limited_gray(page, options) && !target.is_yuv() && options.out_range != YuvRange::full;
}

void add_gray_range_steps(PipelineVariant& variant, const Page& page, const Format& target, Container to,
                          const FileOptions& options) {
    if (!is_limited_gray(page, options)) return;
    const LimitedLevels input(page.format);
    variant.prepended = fmt::format("linear({}, offset={})", 1 / input.span, -input.black / input.span);
    if (to != Container::y4m || !keeps_limited_gray(page, target, options)) return;
    const LimitedLevels output(target);
    variant.appended += fmt::format("{}linear({}, offset={})", variant.appended.empty() ? "" : " | ",
                                    output.span, output.black);
}

}  // namespace pixweld
