#include "files/policy/frames/stream_tags.hpp"

#include <cmath>

#include "codecs/frames/y4m.hpp"
#include "files/policy/frames/gray_range.hpp"

namespace pixweld {
namespace {

/// Updates the pixel aspect ratio so that the picture keeps its displayed shape.
void update_aspect(StreamTags& tags, const PixelTransform& transform) {
    const y4m::Ratio aspect = y4m::parse_ratio(tags.find(y4m::aspect).value_or("")).value_or(y4m::Ratio{});
    if (!aspect.is_known()) return;
    const std::array sides = {static_cast<double>(aspect.numerator), static_cast<double>(aspect.denominator)};
    const auto side = [&](const PixelTransform::Axis& axis) {
        return sides.at(axis.source) * std::abs(axis.step);
    };
    const double value = side(transform.axes[0]) / side(transform.axes[1]);
    if (value == sides[0] / sides[1]) return;
    const std::vector<y4m::Ratio> ratios = y4m::approximations_of(value);
    tags.set(y4m::aspect, (ratios.empty() ? y4m::Ratio{} : ratios.back()).text());
}

}  // namespace

StreamTags stream_tags_of(const Page& input, const Format& target, const PixelTransform& transform,
                          const FileOptions& options) {
    StreamTags tags = input.stream.value_or(StreamTags::parse("W H F25:1 Ip A0:0 C420jpeg"));
    update_aspect(tags, transform);
    if (options.progressive && y4m::is_interlaced(tags)) tags.set(y4m::interlacing, "p");
    // For YUV, the writer fills in any range tag that is present. For grey, the range must be set here.
    const bool is_untagged_gray = !input.format.is_yuv() && !y4m::range_of(tags);
    if (!input.stream ||
        (!target.is_yuv() && !is_untagged_gray && !keeps_limited_gray(input, target, options)))
        tags.set(y4m::color_range, "FULL");
    return tags;
}

}  // namespace pixweld
