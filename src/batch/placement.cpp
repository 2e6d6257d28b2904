#include "batch/placement.hpp"

#include <cmath>

namespace pixweld {

Placement::Placement(std::span<const Reshape> reshapes, Size size) : input(size), output(size) {
    const auto follow = [](Axis& axis, const AxisMap& map) {
        axis.origin = axis.to_input(static_cast<double>(map.offset + (map.reversed ? map.from : 0)));
        axis.step *= static_cast<double>(map.reversed ? -map.from : map.from) / static_cast<double>(map.to);
    };
    for (const Reshape& reshape : reshapes) {
        if (reshape.kind == Reshape::Kind::transpose) {
            std::swap(axes[0], axes[1]);
        } else {
            follow(axes[0], reshape.across(output));
            follow(axes[1], reshape.down(output));
        }
        output = reshape.size_after(output);
    }
}

bool Placement::only_scales() const {
    const auto spans = [](const Axis& axis, std::int64_t from, std::int64_t to) {
        return std::abs(axis.to_input(static_cast<double>(to)) - static_cast<double>(from)) < 1e-4;
    };
    return keeps_corner() && spans(axes[0], input.width, output.width) &&
           spans(axes[1], input.height, output.height);
}

}  // namespace pixweld
