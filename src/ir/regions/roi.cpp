#include "ir/regions/roi.hpp"

#include <algorithm>
#include <utility>

#include "ir/regions/required_region.hpp"
#include "pixweld/error.hpp"

namespace pixweld {
namespace {

/// The results that a crop or a flip produces from `sources`.
IntervalSet moved_by(const AxisMap& map, const IntervalSet& sources) {
    return sources.mapped([&](Interval part) {
        part = {std::max<std::int64_t>(part.begin - map.offset, 0), std::min(part.end - map.offset, map.to)};
        return map.reversed ? Interval{map.to - part.end, map.to - part.begin} : part;
    });
}

/// Adjusts `resample`, whose whole input has `size`, to the compacted image that holds only the region
/// `held`. Returns the region of its result that it then produces, which includes `needed`.
Region adjust_resample(Resample& resample, Size size, const Region& held, const Region& needed) {
    if (resample.kind == Resample::Kind::transpose) return {held.rows, held.columns};
    const AxisMap across = resample.across(size);
    const AxisMap down = resample.down(size);
    if (resample.kind == Resample::Kind::resize) {
        resample.roi = std::make_shared<const std::array<AxisRoi, 2>>(
            std::array{AxisRoi{across.from, across.to, held.columns, needed.columns},
                       AxisRoi{down.from, down.to, held.rows, needed.rows}});
        return needed;
    }
    Region produced = {moved_by(across, held.columns), moved_by(down, held.rows)};
    if (resample.kind == Resample::Kind::crop) {
        resample = {resample.kind, produced.columns.size(), produced.rows.size(),
                    held.columns.count_before(resample.x), held.rows.count_before(resample.y)};
    }
    return produced;
}

/// Maps the chunk boundaries of one axis through `map`, and merges those that then coincide.
void map_boundaries(const AxisMap& map, std::vector<std::int64_t>& boundaries) {
    for (std::int64_t& boundary : boundaries) {
        boundary = std::clamp<std::int64_t>(boundary - map.offset, 0, map.from) * map.to / map.from;
        if (map.reversed) boundary = map.to - boundary;
    }
    std::ranges::sort(boundaries);
    boundaries.erase(std::unique(boundaries.begin(), boundaries.end()), boundaries.end());
}

}  // namespace

RoiPlan plan_roi(const OpChain& chain, const Roi& roi) {
    const std::size_t count = chain.operations.size();
    const std::vector<Size> sizes = chain.sizes_from(roi.whole);
    const auto lies_in = [](Interval part, std::int64_t size) {
        return part.begin >= 0 && part.begin < part.end && part.end <= size;
    };
    if (!lies_in(roi.columns, sizes.back().width) || !lies_in(roi.rows, sizes.back().height))
        throw UsageError("a part of a result must lie within it, and have pixels");

    const std::vector<Region> needed = required_regions(chain, roi.whole, {roi.columns, roi.rows});
    RoiPlan plan{roi, needed[0].columns, needed[0].rows};
    Region held = needed[0];
    for (std::size_t n = 0; n < count; ++n) {
        if (const Resample* resample = chain.resample_at(n))
            held = adjust_resample(plan.resamples.emplace_back(*resample), sizes[n], held, needed[n + 1]);
    }
    plan.x = held.columns.count_before(roi.columns.begin);
    plan.y = held.rows.count_before(roi.rows.begin);
    return plan;
}

void restrict_to_roi(const Roi& roi, OpChain& chain) {
    const RoiPlan plan = plan_roi(chain, roi);
    auto next = plan.resamples.begin();
    for (Operation& operation : chain.operations) {
        if (std::holds_alternative<Resample>(operation.primitive)) operation.primitive = *next++;
    }
}

ChunkBoundaries boundaries_after(std::span<const Resample> resamples, ChunkBoundaries boundaries) {
    for (const Resample& resample : resamples) {
        const Size size{boundaries[0].back(), boundaries[1].back()};
        if (resample.kind == Resample::Kind::transpose) {
            std::swap(boundaries[0], boundaries[1]);
        } else {
            map_boundaries(resample.across(size), boundaries[0]);
            map_boundaries(resample.down(size), boundaries[1]);
        }
    }
    return boundaries;
}

}  // namespace pixweld
