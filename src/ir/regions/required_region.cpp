#include "ir/regions/required_region.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

namespace pixweld {
namespace {

/// What a backend computes of each image between two operations.
enum class Coverage {
    needed_pixels,  ///< Only the pixels that later operations read.
    whole_rows,     ///< Every row from the first needed one to the last, at its full width.
};

/// `positions` with the halo that `input_for`, a method of `footprint`, adds along an axis of this `length`.
IntervalSet with_halo(const IntervalSet& positions, const Footprint& footprint,
                      BandInput (Footprint::*input_for)(Interval, std::int64_t) const, std::int64_t length) {
    IntervalSet all;
    for (const Interval part : positions.parts()) {
        for (const Interval needed : (footprint.*input_for)(part, length).parts) all.add(needed);
    }
    return all;
}

/// The region of an input of that size that stencils with this `footprint` read for `result`.
Region read_by(const Footprint& footprint, Size input, const Region& result) {
    return {with_halo(result.columns, footprint, &Footprint::columns_for, input.width),
            with_halo(result.rows, footprint, &Footprint::rows_for, input.height)};
}

Region read_by(const Resample& resample, Size input, const Region& result) {
    if (resample.kind == Resample::Kind::transpose) return {result.rows, result.columns};
    const AxisMap across = resample.across(input);
    const AxisMap down = resample.down(input);
    return {result.columns.mapped([&](Interval part) { return across.sources_of(part); }),
            result.rows.mapped([&](Interval part) { return down.sources_of(part); })};
}

/// Walks back from the last operation to the first. `sizes` is that of OpChain::sizes_from. If `regions` is
/// not null, it collects the region of each operation's input, in that order.
Region infer_bounds(std::span<const Operation> operations, std::span<const Size> sizes, Region region,
                    Coverage coverage, std::vector<Region>* regions) {
    // The stencils between two resamples run as one unit, so their halos are added together: see
    // ir/footprint.hpp. `halo` is the sum so far, which `region` does not include yet.
    Footprint halo;
    for (std::size_t n = operations.size(); n-- > 0;) {
        // The pointwise primitives read the very pixels that they write.
        match(
            operations[n].primitive, [](const Tone& /*tone*/) {}, [](const Matrix& /*matrix*/) {},
            [](const Select& /*select*/) {}, [](const Blend& /*blend*/) {},
            [&](const Stencil& stencil) { stencil.add_to(halo); },
            [&](const Resample& resample) {
                region = read_by(std::exchange(halo, {}), sizes[n + 1], region);
                if (coverage == Coverage::whole_rows)
                    region = Region(Interval{0, sizes[n + 1].width}, region.rows.hull());
                region = read_by(resample, sizes[n], region);
            });
        if (regions != nullptr) regions->push_back(read_by(halo, sizes[n], region));
    }
    return read_by(halo, sizes.front(), region);
}

}  // namespace

Region required_region(const OpChain& chain, Size input, Region result) {
    return infer_bounds(chain.operations, chain.sizes_from(input), std::move(result), Coverage::needed_pixels,
                        nullptr);
}

Region required_region(const Operation& operation, Size input, Region result) {
    const std::array sizes = {input, operation.size_after(input)};
    return infer_bounds({&operation, 1}, sizes, std::move(result), Coverage::needed_pixels, nullptr);
}

std::vector<Region> required_regions(const OpChain& chain, Size input, Region result) {
    std::vector<Region> regions = {result};
    infer_bounds(chain.operations, chain.sizes_from(input), std::move(result), Coverage::needed_pixels,
                 &regions);
    std::ranges::reverse(regions);
    return regions;
}

Interval required_rows(const OpChain& chain, Interval band, Size input) {
    const Region result(Interval{0, chain.size_after(input).width}, band);
    Interval rows =
        infer_bounds(chain.operations, chain.sizes_from(input), result, Coverage::whole_rows, nullptr)
            .rows.hull();
    rows.begin -= rows.begin % chain.source_arrangement.row_multiple();
    return rows;
}

}  // namespace pixweld
