#include "plan/excerpt.hpp"

#include <algorithm>
#include <utility>

#include "pixweld/error.hpp"

namespace pixweld {
namespace {

/// Across and down.
using Stacks = std::array<Stack, 2>;

Stack with_reach(const Stack& stack, std::int64_t radius, bool wraps, std::int64_t size) {
    std::vector<Interval> all;
    for (const Interval part : stack.parts()) {
        const BandInput input = Footprint{0, radius, wraps}.input_for(part, size);
        all.insert(all.end(), input.parts.begin(), input.parts.end());
    }
    return Stack(std::move(all));
}

/// What `results` of an operation need of its input, which has `size`.
Stacks needs_of(const Kernel& kernel, std::size_t operation, Size size, Stacks results) {
    if (const Area* area = kernel.area_at(operation)) {
        const bool wraps = area->border == Border::wrap;
        return {with_reach(results[0], area->radius_x, wraps, size.width),
                with_reach(results[1], area->radius_y, wraps, size.height)};
    }
    const Reshape* reshape = kernel.reshape_at(operation);
    if (reshape == nullptr) return results;
    if (reshape->kind == Reshape::Kind::transpose) return {results[1], results[0]};
    return {results[0].mapped([&](Interval part) { return reshape->across(size).sources_of(part); }),
            results[1].mapped([&](Interval part) { return reshape->down(size).sources_of(part); })};
}

/// All that a crop or a flip makes of `sources`.
Stack moved_by(const AxisMap& map, const Stack& sources) {
    return sources.mapped([&](Interval part) {
        part = {std::max<std::int64_t>(part.begin - map.offset, 0), std::min(part.end - map.offset, map.to)};
        return map.reversed ? Interval{map.to - part.end, map.to - part.begin} : part;
    });
}

/// Fits `reshape`, whose input has `size`, to the part of it that is `held`. Gives the part of its result
/// that it then makes, which includes `needed`.
Stacks fit_reshape(Reshape& reshape, Size size, const Stacks& held, const Stacks& needed) {
    if (reshape.kind == Reshape::Kind::transpose) return {held[1], held[0]};
    const AxisMap across = reshape.across(size);
    const AxisMap down = reshape.down(size);
    if (reshape.kind == Reshape::Kind::resize) {
        reshape.excerpt = std::make_shared<const std::array<AxisExcerpt, 2>>(
            std::array{AxisExcerpt{across.from, across.to, held[0], needed[0]},
                       AxisExcerpt{down.from, down.to, held[1], needed[1]}});
        return needed;
    }
    Stacks made = {moved_by(across, held[0]), moved_by(down, held[1])};
    if (reshape.kind == Reshape::Kind::crop) {
        reshape = {reshape.kind, made[0].size(), made[1].size(), held[0].count_before(reshape.x),
                   held[1].count_before(reshape.y)};
    }
    return made;
}

void move_cuts(const AxisMap& map, std::vector<std::int64_t>& cuts) {
    for (std::int64_t& cut : cuts) {
        cut = std::clamp<std::int64_t>(cut - map.offset, 0, map.from) * map.to / map.from;
        if (map.reversed) cut = map.to - cut;
    }
    std::ranges::sort(cuts);
    cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());
}

}  // namespace

Excerpt excerpt_of(const Kernel& kernel, const Window& window) {
    const std::size_t count = kernel.operations.size();
    const std::vector<Size> sizes = kernel.sizes_from(window.whole);
    const auto lies_in = [](Interval part, std::int64_t size) {
        return part.begin >= 0 && part.begin < part.end && part.end <= size;
    };
    if (!lies_in(window.columns, sizes.back().width) || !lies_in(window.rows, sizes.back().height))
        throw UsageError("a part of a result must lie within it, and have pixels");

    std::vector<Stacks> needed(count + 1, {Stack({window.columns}), Stack({window.rows})});
    for (std::size_t n = count; n-- > 0;) needed[n] = needs_of(kernel, n, sizes[n], needed[n + 1]);

    Excerpt excerpt{window, needed[0][0], needed[0][1]};
    Stacks held = needed[0];
    for (std::size_t n = 0; n < count; ++n) {
        if (const Reshape* reshape = kernel.reshape_at(n))
            held = fit_reshape(excerpt.reshapes.emplace_back(*reshape), sizes[n], held, needed[n + 1]);
    }
    excerpt.x = held[0].count_before(window.columns.begin);
    excerpt.y = held[1].count_before(window.rows.begin);
    return excerpt;
}

void narrow_to(const Window& window, Kernel& kernel) {
    const Excerpt excerpt = excerpt_of(kernel, window);
    auto next = excerpt.reshapes.begin();
    for (Operation& operation : kernel.operations) {
        if (std::holds_alternative<Reshape>(operation.primitive)) operation.primitive = *next++;
    }
}

Cuts cuts_after(std::span<const Reshape> reshapes, Cuts cuts) {
    for (const Reshape& reshape : reshapes) {
        const Size size{cuts[0].back(), cuts[1].back()};
        if (reshape.kind == Reshape::Kind::transpose) {
            std::swap(cuts[0], cuts[1]);
        } else {
            move_cuts(reshape.across(size), cuts[0]);
            move_cuts(reshape.down(size), cuts[1]);
        }
    }
    return cuts;
}

}  // namespace pixweld
