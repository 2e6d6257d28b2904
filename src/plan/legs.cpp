#include "plan/legs.hpp"

#include <algorithm>
#include <cmath>

#include "core/formats.hpp"

namespace pixweld {
namespace {

/// The filters at the kernel's end that average for its target, if they all are there.
std::size_t averaging_filters(const Kernel& kernel) {
    const Packing* packing = kernel.target_arrangement.packing;
    const std::size_t count = packing == nullptr ? 0 : packing->across / 2 + packing->down / 2;
    if (count > kernel.operations.size()) return 0;
    for (std::size_t n = kernel.operations.size() - count; n < kernel.operations.size(); ++n) {
        const Area* area = kernel.area_at(n);
        if (area == nullptr || !area->fixed || area->constants != std::vector{0.0F, 0.5F, 0.5F}) return 0;
    }
    return count;
}

values::ChromaTaps interpolation_of(const Kernel& kernel) {
    const Packing* packing = kernel.source_arrangement.packing;
    const Area* area =
        packing == nullptr || packing->down == 1 || kernel.operations.empty() ? nullptr : kernel.area_at(0);
    if (area == nullptr || !area->fixed || area->radius_y == 0) return values::ChromaTaps::none;
    return area->constants[0] == 0 ? values::ChromaTaps::pair : values::ChromaTaps::tent;
}

/// The operations from `begin` to `end`, apart from reshapes.
Kernel leg_between(const Kernel& kernel, std::size_t begin, std::size_t end) {
    const auto channels_at = [&](std::size_t n) {
        return n == 0 ? kernel.source_channels : kernel.operations[n - 1].channels;
    };
    Kernel leg{SampleType::f32, SampleType::f32, channels_at(begin), {}, std::vector(channels_at(end), -1),
               kernel.widening};
    for (std::size_t n = begin; n < end; ++n) {
        if (kernel.reshape_at(n) == nullptr) leg.operations.push_back(kernel.operations[n]);
    }
    if (kernel.has_table() && begin == 0) {
        leg.table_begin = kernel.table_begin;
        leg.table_end = kernel.table_end;
    }
    return leg;
}

/// Whether `leg` keeps samples of `type` far within the range of float32.
bool stays_finite(const Kernel& leg, SampleType type) {
    double largest = 2 * white_of(type);
    for (const Operation& operation : leg.operations) {
        if (const auto* tone = std::get_if<Tone>(&operation.primitive)) {
            // These mark nodata, or put 0 and 1 in its place before any sum sees the mark.
            const bool replaces = tone->function.index == tone_function<device::Substitute>.index ||
                                  tone->function.index == tone_function<device::ReplaceNodata>.index;
            if (replaces && (device::is_nodata(tone->constants[1]) || std::abs(tone->constants[1]) <= 1))
                continue;
            const bool linear = tone->function.index == tone_function<device::Scale>.index ||
                                tone->function.index == tone_function<device::Affine>.index;
            if (!linear || (tone->weighing != Weighing::none && tone->weighing != Weighing::premultiply))
                return false;
            if (tone->weighing == Weighing::premultiply) largest *= largest;
        }
        const auto* area = std::get_if<Area>(&operation.primitive);
        double gain = 1;
        for (const float constant : constants_of(operation.primitive)) gain += std::abs(constant);
        largest =
            16 * gain * (largest + (area != nullptr ? std::abs(area->fill) + std::abs(area->last_fill) : 0));
    }
    return !is_float(type) && largest < 1e36;
}

}  // namespace

std::optional<Legs> legs_of(const Kernel& kernel) {
    const std::size_t end = kernel.operations.size() - averaging_filters(kernel);
    Legs legs{.averages = end < kernel.operations.size(), .interpolation = interpolation_of(kernel)};
    const bool interpolates = legs.interpolation != values::ChromaTaps::none;

    // A pointwise operation is the same on either side of a reshape that copies.
    std::size_t pivot = end;
    bool filtered_since = false;
    for (std::size_t n = 0; n < end; ++n) {
        filtered_since |= !legs.reshapes.empty() && kernel.area_at(n) != nullptr;
        const Reshape* reshape = kernel.reshape_at(n);
        if (reshape == nullptr) continue;
        // Any other reshape before the sums would scatter their taps, or reverse their order.
        const auto crops = [](const Reshape& earlier) { return earlier.kind == Reshape::Kind::crop; };
        if (filtered_since || reshape->kind == Reshape::Kind::transpose ||
            (!reshape->copies() && !std::ranges::all_of(legs.reshapes, crops))) {
            return std::nullopt;
        }
        if (legs.reshapes.empty() || !reshape->copies()) pivot = n;
        legs.reshapes.push_back(*reshape);
        legs.picked += reshape->picked;
        legs.copies &= reshape->copies();
        legs.sparse &= reshape->filter != ResizeFilter::lanczos && reshape->filter != ResizeFilter::cubic;
    }
    legs.front = leg_between(kernel, interpolates ? 1 : 0, pivot);
    legs.back = leg_between(kernel, pivot, end);
    legs.finite =
        stays_finite(legs.front, kernel.source_type) && (legs.front.operations.empty() || !legs.copies);
    legs.signed_zeros = is_float(kernel.target_type) || !legs.back.operations.empty();
    return legs;
}

AxisMaps axis_maps(const Kernel& kernel, Size input) {
    AxisMaps maps = {{{.from = input.width, .to = input.width}},
                     {{.from = input.height, .to = input.height}}};
    for (std::size_t n = 0; n < kernel.operations.size(); ++n) {
        const Reshape* reshape = kernel.reshape_at(n);
        if (reshape == nullptr) continue;
        if (reshape->kind == Reshape::Kind::transpose) {
            std::swap(maps.across, maps.down);
        } else {
            maps.across.push_back(reshape->across(input));
            maps.down.push_back(reshape->down(input));
        }
        input = reshape->size_after(input);
    }
    // The first map changes nothing, and only stands for an axis that has no other.
    for (std::vector<AxisMap>* axis : {&maps.across, &maps.down}) {
        if (axis->size() > 1) axis->erase(axis->begin());
    }
    return maps;
}

bool transposes(const Kernel& kernel) {
    bool transposed = false;
    for (std::size_t n = 0; n < kernel.operations.size(); ++n)
        transposed ^=
            kernel.reshape_at(n) != nullptr && kernel.reshape_at(n)->kind == Reshape::Kind::transpose;
    return transposed;
}

}  // namespace pixweld
