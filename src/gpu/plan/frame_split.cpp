#include "gpu/plan/frame_split.hpp"

#include <algorithm>
#include <cmath>

#include "core/formats.hpp"

namespace pixweld {
namespace {

/// The number of filters at the chain's end that average chroma for a subsampled target, or 0 unless all of
/// them are there.
std::size_t averaging_filters(const OpChain& chain) {
    const Packing* packing = chain.target_arrangement.packing;
    const std::size_t count = packing == nullptr ? 0 : packing->across / 2 + packing->down / 2;
    if (count > chain.operations.size()) return 0;
    for (std::size_t n = chain.operations.size() - count; n < chain.operations.size(); ++n) {
        const Stencil* stencil = chain.stencil_at(n);
        if (stencil == nullptr || !stencil->is_chroma_filter ||
            stencil->constants != std::vector{0.0F, 0.5F, 0.5F})
            return 0;
    }
    return count;
}

values::ChromaTaps interpolation_of(const OpChain& chain) {
    const Packing* packing = chain.source_arrangement.packing;
    const Stencil* stencil =
        packing == nullptr || packing->down == 1 || chain.operations.empty() ? nullptr : chain.stencil_at(0);
    if (stencil == nullptr || !stencil->is_chroma_filter || stencil->radius_y == 0)
        return values::ChromaTaps::none;
    return stencil->constants[0] == 0 ? values::ChromaTaps::pair : values::ChromaTaps::tent;
}

/// The operations from `begin` to `end`, without the resamples, as a chain on floats.
OpChain segment_between(const OpChain& chain, std::size_t begin, std::size_t end) {
    const auto channels_at = [&](std::size_t n) {
        return n == 0 ? chain.source_channels : chain.operations[n - 1].channels;
    };
    OpChain segment{
        SampleType::f32, SampleType::f32, channels_at(begin), {}, std::vector(channels_at(end), -1),
        chain.widening};
    for (std::size_t n = begin; n < end; ++n) {
        switch (chain.operations[n].access()) {
            case Access::pointwise:
            case Access::stencil: segment.operations.push_back(chain.operations[n]); break;
            case Access::resample: break;
        }
    }
    if (chain.has_table() && begin == 0) {
        segment.table_begin = chain.table_begin;
        segment.table_end = chain.table_end;
    }
    return segment;
}

/// A generous bound on the magnitude of the results of `primitive`, given one on its inputs. Infinite if none
/// is known.
double magnitude_after(const Primitive& primitive, double largest) {
    const auto amplified = [&primitive](double input) {
        double gain = 1;
        for (const float constant : constants_of(primitive)) gain += std::abs(constant);
        return 16 * gain * input;
    };
    return match(
        primitive,
        [&](const Tone& tone) {
            // These functions write the nodata marker, or replace it with 0 or 1 before any sum sees it.
            const bool replaces = tone.function.index == tone_function<device::Substitute>.index ||
                                  tone.function.index == tone_function<device::ReplaceNodata>.index;
            if (replaces && (device::is_nodata(tone.constants[1]) || std::abs(tone.constants[1]) <= 1))
                return largest;
            const bool linear = tone.function.index == tone_function<device::Scale>.index ||
                                tone.function.index == tone_function<device::Affine>.index;
            if (linear && tone.alpha_mode == AlphaMode::none) return amplified(largest);
            if (linear && tone.alpha_mode == AlphaMode::premultiply) return amplified(largest * largest);
            return HUGE_VAL;
        },
        [&](const Matrix& /*matrix*/) { return amplified(largest); },
        [&](const Select& /*select*/) { return amplified(largest); },
        [&](const Blend& /*blend*/) { return amplified(largest); },
        [&](const Stencil& stencil) {
            return amplified(largest + (std::abs(stencil.fill) + std::abs(stencil.last_fill)));
        },
        [](const Resample& /*resample*/) { return HUGE_VAL; });
}

/// Whether `segment` keeps samples of `type` far within the range of float32.
bool stays_finite(const OpChain& segment, SampleType type) {
    double largest = 2 * white_of(type);
    for (const Operation& operation : segment.operations)
        largest = magnitude_after(operation.primitive, largest);
    return !is_float(type) && largest < 1e36;
}

}  // namespace

std::optional<FrameSplit> frame_split_of(const OpChain& chain) {
    const std::size_t end = chain.operations.size() - averaging_filters(chain);
    FrameSplit split{.averages = end < chain.operations.size(), .interpolation = interpolation_of(chain)};
    const bool interpolates = split.interpolation != values::ChromaTaps::none;

    // The chain is split at the resample that computes sums, or else at the first. A pointwise operation
    // gives the same result on either side of a resample that only copies.
    std::size_t pivot = end;
    bool filtered_since = false;
    for (std::size_t n = 0; n < end; ++n) {
        switch (chain.operations[n].access()) {
            case Access::pointwise: continue;
            case Access::stencil: filtered_since |= !split.resamples.empty(); continue;
            case Access::resample: break;
        }
        const Resample* resample = chain.resample_at(n);
        // Only crops may precede the sums. Any other resample would scatter their taps or reverse their
        // order.
        const auto crops = [](const Resample& earlier) { return earlier.kind == Resample::Kind::crop; };
        if (filtered_since || resample->kind == Resample::Kind::transpose ||
            (!resample->only_copies() && !std::ranges::all_of(split.resamples, crops))) {
            return std::nullopt;
        }
        if (split.resamples.empty() || !resample->only_copies()) pivot = n;
        split.resamples.push_back(*resample);
        split.nearest_channels += resample->nearest_channels;
        split.only_copies &= resample->only_copies();
        split.sparse &= resample->filter != ResizeFilter::lanczos && resample->filter != ResizeFilter::cubic;
    }
    split.front = segment_between(chain, interpolates ? 1 : 0, pivot);
    split.back = segment_between(chain, pivot, end);
    split.finite = stays_finite(split.front, chain.source_type) &&
                   (split.front.operations.empty() || !split.only_copies);
    split.signed_zeros = is_float(chain.target_type) || !split.back.operations.empty();
    return split;
}

AxisMaps axis_maps(const OpChain& chain, Size input) {
    AxisMaps maps = {{{.from = input.width, .to = input.width}},
                     {{.from = input.height, .to = input.height}}};
    for (std::size_t n = 0; n < chain.operations.size(); ++n) {
        const Resample* resample = chain.resample_at(n);
        if (resample == nullptr) continue;
        if (resample->kind == Resample::Kind::transpose) {
            std::swap(maps.across, maps.down);
        } else {
            maps.across.push_back(resample->across(input));
            maps.down.push_back(resample->down(input));
        }
        input = resample->size_after(input);
    }
    // The first map is an identity, which is needed only for an axis that has no other map.
    for (std::vector<AxisMap>* axis : {&maps.across, &maps.down}) {
        if (axis->size() > 1) axis->erase(axis->begin());
    }
    return maps;
}

bool transposes(const OpChain& chain) {
    bool transposed = false;
    for (std::size_t n = 0; n < chain.operations.size(); ++n)
        transposed ^=
            chain.resample_at(n) != nullptr && chain.resample_at(n)->kind == Resample::Kind::transpose;
    return transposed;
}

}  // namespace pixweld
