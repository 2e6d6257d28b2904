#include "lower/value_bounds.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

namespace pixweld {
namespace {

using ChannelBounds = std::vector<Bounds>;

constexpr Bounds no_bounds = {-std::numeric_limits<double>::infinity(),
                              std::numeric_limits<double>::infinity()};

Bounds bounds_between(double first, double second) {
    if (std::isnan(first) || std::isnan(second)) return no_bounds;
    return {std::min(first, second), std::max(first, second)};
}

Bounds including(Bounds bounds, double value) {
    if (std::isnan(value)) return no_bounds;
    return {std::min(bounds.low, value), std::max(bounds.high, value)};
}

/// The bounds of `sum + weight * term`.
Bounds plus_weighted(Bounds sum, double weight, Bounds term) {
    if (weight == 0) return sum;
    const Bounds product = bounds_between(weight * term.low, weight * term.high);
    return bounds_between(sum.low + product.low, sum.high + product.high);
}

/// The bounds of a weighted sum of samples that all have the bounds `samples`.
Bounds weighted_bounds(std::span<const float> weights, Bounds samples) {
    Bounds sum{0, 0};
    for (const float weight : weights) sum = plus_weighted(sum, weight, samples);
    return sum;
}

/// Evaluates the tone function that has this `index` in the list.
template <class... Functions>
float tone_at(device::FunctionList<Functions...> /*list*/, int index, double x, const float* constants) {
    using Apply = float (*)(float, const float*);
    constexpr std::array<Apply, sizeof...(Functions)> all = {
        [](float sample, const float* values) { return Functions::apply(sample, values); }...};
    return all.at(static_cast<std::size_t>(index))(static_cast<float>(x), constants);
}

/// Every tone function is monotone on either side of 0, so its extremes are at the two bounds or at 0.
ChannelBounds bounds_after(const Tone& tone, ChannelBounds channels) {
    const float* constants = tone.constants.data();
    for (Bounds& bounds : std::span(channels).first(static_cast<std::size_t>(tone.count))) {
        const auto at = [&](double x) {
            return tone_at(device::ToneFunctions{}, tone.function.index, x, constants);
        };
        bounds = including(bounds_between(at(bounds.low), at(bounds.high)),
                           at(std::clamp(0.0, bounds.low, bounds.high)));
        constants += tone.stride();
    }
    return channels;
}

ChannelBounds bounds_after(const Matrix& matrix, const ChannelBounds& channels) {
    ChannelBounds result;
    const float* weights = matrix.constants.data();
    for (int row = 0; row < matrix.rows; ++row, weights += matrix.columns + 1) {
        Bounds sum{weights[matrix.columns], weights[matrix.columns]};
        for (int column = 0; column < matrix.columns; ++column)
            sum = plus_weighted(sum, weights[column], channels[column]);
        result.push_back(sum);
    }
    result.insert(result.end(), channels.begin() + matrix.columns, channels.end());
    return result;
}

ChannelBounds bounds_after(const Select& select, const ChannelBounds& channels) {
    ChannelBounds result;
    result.reserve(select.picks.size());
    for (const int pick : select.picks)
        result.push_back(pick < 0 ? Bounds{select.fill, select.fill} : channels[pick]);
    return result;
}

Bounds window_bounds(const Stencil& stencil, Bounds samples) {
    // `fill` may be premultiplied by alpha, but `last_fill` never is.
    if (stencil.border == Border::constant) samples = including(samples, stencil.last_fill);
    switch (stencil.kind) {
        case Stencil::Kind::line:
        case Stencil::Kind::dense: return weighted_bounds(stencil.constants, samples);
        case Stencil::Kind::laplacian: return weighted_bounds(std::array{-4.0F, 4.0F}, samples);
        case Stencil::Kind::sharpen:
            return weighted_bounds(std::array{1 - 4 * stencil.constants[0], 4 * stencil.constants[0]},
                                   samples);
        // The strongest edge gives 4 along one axis and 2 along the other.
        case Stencil::Kind::sobel: return bounds_between(0, std::hypot(4, 2) * (samples.high - samples.low));
        case Stencil::Kind::minimum:
        case Stencil::Kind::median:
        case Stencil::Kind::maximum:
        case Stencil::Kind::bilateral: break;
    }
    return samples;
}

ChannelBounds bounds_after(const Stencil& stencil, ChannelBounds channels) {
    for (int channel = 0; channel < stencil.count; ++channel)
        channels[channel] = window_bounds(stencil, channels[channel]);
    return channels;
}

ChannelBounds bounds_after(const Resample& resample, ChannelBounds channels) {
    if (resample.only_copies()) return channels;
    // The largest sum of the negative weights along one axis, at any ratio and at the edges too.
    const float lobes = resample.filter == ResizeFilter::lanczos ? 0.3F
                        : resample.filter == ResizeFilter::cubic ? 0.15F
                                                                 : 0;
    const std::array weights = {1 + lobes, -lobes};
    for (Bounds& bounds : channels) bounds = weighted_bounds(weights, weighted_bounds(weights, bounds));
    return channels;
}

/// Only an unsharp mask has known bounds. `values` has those of every earlier image in the graph.
ChannelBounds blend_bounds(const Blend& blend, const GraphNode& node, std::span<const ChannelBounds> values) {
    ChannelBounds result(static_cast<std::size_t>(node.channels), no_bounds);
    if (blend.function.index != blend_function<device::Unsharp>.index || node.inputs.size() != 2)
        return result;
    const ChannelBounds& originals = values[node.inputs[1]];
    const double amount = blend.constants[0];
    result = values[node.inputs[0]];
    for (int channel = 0; channel < blend.count; ++channel) {
        result[channel] =
            plus_weighted(plus_weighted({0, 0}, 1 + amount, originals[channel]), -amount, result[channel]);
    }
    return result;
}

}  // namespace

ValueBounds::ValueBounds(int channels, double low, double high)
    : values_{ChannelBounds(static_cast<std::size_t>(channels), {low, high})} {}

double ValueBounds::largest_magnitude(const Graph& graph) {
    for (const GraphNode& node : std::span(graph).subspan(values_.size() - 1)) {
        const ChannelBounds& input = values_[node.inputs[0]];
        values_.push_back(match(
            node.primitive, [&](const Tone& tone) { return bounds_after(tone, input); },
            [&](const Matrix& matrix) { return bounds_after(matrix, input); },
            [&](const Select& select) { return bounds_after(select, input); },
            [&](const Blend& blend) { return blend_bounds(blend, node, values_); },
            [&](const Stencil& stencil) { return bounds_after(stencil, input); },
            [&](const Resample& resample) { return bounds_after(resample, input); }));
    }
    double largest = 0;
    for (const Bounds& bounds : values_.back()) largest = std::max({largest, -bounds.low, bounds.high});
    return largest;
}

}  // namespace pixweld
