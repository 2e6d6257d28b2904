#include "display/thumbnail.hpp"

#include <algorithm>

#include "runtime/pipeline_access.hpp"

namespace pixweld::cli {
namespace {

/// Grid points along each side of a thumbnail's pixel. With only one, noise would look as strong as at full
/// size.
constexpr std::int64_t grid_points_per_pixel = 3;

/// Reduces `whole` so that its longer side is at most `side`, rounding to the nearest pixel.
Size thumbnail_size(Size whole, std::int64_t side) {
    const std::int64_t longest = std::max({whole.width, whole.height, side});
    const auto scaled = [&](std::int64_t length) {
        return std::max<std::int64_t>((2 * length * side + longest) / (2 * longest), 1);
    };
    return {scaled(whole.width), scaled(whole.height)};
}

}  // namespace

Thumbnail::Thumbnail(Size whole, const Format& format, int orientation, std::int64_t side)
    : size_(thumbnail_size(whole, side)),
      sampler_(whole, format, {grid_points_per_pixel * size_.width, grid_points_per_pixel * size_.height}),
      mapping_(format),
      orientation_(orientation) {}

Image Thumbnail::paint(const Stretch& stretch) const {
    const Format rgba = Format::named("rgba");
    const Image painted(size_.width, size_.height, rgba);
    mapping_.paint(mapping_.to_display(grid(), size_).view(), stretch.range, bytes_at(painted.view().data),
                   /*threads=*/1);

    const Pipeline none;
    const Pipeline& orient = PipelineAccess::variant(none, {orientation_});
    const Size size = orient.output_size(size_);
    Image upright(size.width, size.height, rgba);
    orient.run(painted.view(), upright.view(), {.device = Device::cpu(), .threads = 1});
    return upright;
}

}  // namespace pixweld::cli
