#include "files/metadata/pixel_transform.hpp"

#include <cmath>

namespace pixweld {

PixelTransform::PixelTransform(std::span<const Resample> resamples, Size size) : input(size), output(size) {
    const auto update = [](Axis& axis, const AxisMap& map) {
        axis.origin = axis.to_input(static_cast<double>(map.offset + (map.reversed ? map.from : 0)));
        axis.step *= static_cast<double>(map.reversed ? -map.from : map.from) / static_cast<double>(map.to);
    };
    for (const Resample& resample : resamples) {
        if (resample.kind == Resample::Kind::transpose) {
            std::swap(axes[0], axes[1]);
        } else {
            update(axes[0], resample.across(output));
            update(axes[1], resample.down(output));
        }
        output = resample.size_after(output);
    }
}

bool PixelTransform::only_scales() const {
    const auto spans = [](const Axis& axis, std::int64_t from, std::int64_t to) {
        return std::abs(axis.to_input(static_cast<double>(to)) - static_cast<double>(from)) < 1e-4;
    };
    return keeps_origin() && spans(axes[0], input.width, output.width) &&
           spans(axes[1], input.height, output.height);
}

}  // namespace pixweld
