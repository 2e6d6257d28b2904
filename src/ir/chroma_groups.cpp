#include "ir/chroma_groups.hpp"

#include <utility>

#include "core/formats.hpp"
#include "pixweld/device/values/color.hpp"

namespace pixweld {
namespace {

/// How chroma groups lie along one axis of an image.
enum class Pairing {
    none,  ///< Neighbouring pixels may all differ in chroma.
    even,  ///< Pairs of pixels start at the even positions.
    odd,   ///< Pairs of pixels start at the odd positions.
};

/// The pairing after `map`, which must only copy pixels.
Pairing pairing_after(const AxisMap& map, Pairing pairing) {
    if (map.to % map.from != 0) return Pairing::none;
    // An enlargement by an even factor makes a pair of copies of each pixel.
    if (map.to / map.from % 2 == 0) return Pairing::even;
    const bool shifts = (map.offset + (map.reversed ? map.to : 0)) % 2 != 0;
    if (pairing == Pairing::none || !shifts) return pairing;
    return pairing == Pairing::even ? Pairing::odd : Pairing::even;
}

/// Whether both formats subsample chroma on the same grid, at least one leaves its filter automatic, and
/// neither requests the linear one.
bool has_automatic_chroma_filter(const Format& input, const Format& output) {
    if (!is_subsampled(input) || !is_subsampled(output)) return false;
    const auto either_is = [&](ChromaFilter filter) {
        return input.yuv.chroma == filter || output.yuv.chroma == filter;
    };
    return either_is(ChromaFilter::automatic) && !either_is(ChromaFilter::linear) &&
           values::has_same_chroma_grid(*input.packing, input.yuv, *output.packing, output.yuv);
}

}  // namespace

bool can_skip_chroma_filters(const Plan& plan, std::optional<Size> size) {
    if (!has_automatic_chroma_filter(plan.input, plan.output)) return false;
    const bool shares_rows = plan.input.packing->down > 1;
    Pairing across = Pairing::even;
    Pairing down = shares_rows ? Pairing::even : Pairing::none;
    for (std::size_t n = 0; n < plan.chain.operations.size(); ++n) {
        switch (plan.chain.operations[n].access()) {
            case Access::pointwise: continue;
            case Access::stencil:
                if (plan.chain.stencil_at(n)->is_chroma_filter) continue;
                return false;
            case Access::resample: break;
        }
        const Resample* resample = plan.chain.resample_at(n);
        if (!size || size->width == 0 || size->height == 0) return false;
        if (resample->kind == Resample::Kind::transpose) {
            std::swap(across, down);
        } else {
            const AxisMap columns = resample->across(*size);
            const AxisMap rows = resample->down(*size);
            if (columns.filter != ResizeFilter::nearest || rows.filter != ResizeFilter::nearest) return false;
            across = pairing_after(columns, across);
            down = pairing_after(rows, down);
        }
        size = resample->size_after(*size);
    }
    return across == Pairing::even && (!shares_rows || down == Pairing::even);
}

}  // namespace pixweld
