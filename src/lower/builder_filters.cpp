// The Builder's methods for stencils and resamples.
#include <algorithm>
#include <numeric>
#include <utility>

#include "core/formats.hpp"
#include "core/samples.hpp"
#include "lower/builder.hpp"
#include "pixweld/device/values/weights.hpp"

namespace pixweld {
namespace {

/// The least valid weight from which a resize still renormalises. Below it, positive and negative lobes could
/// nearly cancel, and the division would amplify what is left.
constexpr float least_resized_weight = 0.25F;

/// 0 unless the border is constant, so that an unused fill cannot change a plan.
double fill_of(const BorderSpec& border) { return border.border == Border::constant ? border.fill : 0; }

/// `number` as a stored sample of `format`, moved off the nodata value if it would fall on it.
double valid_sample(double number, const Format& format) {
    std::array<std::byte, sizeof(double)> stored{};
    double sample = 0;
    store_samples(format.type, {&number, 1}, stored.data());
    load_samples(format.type, stored.data(), {&sample, 1});
    const std::optional<NodataRange> nodata = nodata_range(format);
    if (!nodata || !nodata->contains(sample)) return sample;
    return number < nodata->value ? nodata_neighbours(format).below : nodata_neighbours(format).above;
}

}  // namespace

void Builder::scale(int count, double gain, AlphaMode alpha_mode) {
    apply(Tone{tone_function<device::Scale>, count, 1, alpha_mode, {narrow(gain)}});
}

void Builder::add_stencil(Stencil stencil, int count, const BorderSpec& border) {
    stencil.count = count;
    stencil.border = border.border;
    stencil.fill = stencil.last_fill = narrow(fill_of(border) * white_);
    effects_.changes_values = true;
    append(std::move(stencil), channels_);
}

void Builder::filter(Stencil stencil, const BorderSpec& border) {
    begin_arithmetic();
    const int count = color_channels();
    if (!marked_ || stencil.is_fixed_3x3()) {
        if (marked_) stencil.nodata_samples = {device::nodata_marker};
        return add_stencil(std::move(stencil), count, border);
    }
    // A convolution is linear, so the weight that falls on nodata can be summed separately and then given to
    // the centre sample.
    split_nodata(count, /*for_nodata=*/1);
    filter_groups(std::array{ChannelGroup{count, 0}, ChannelGroup{count, fill_of(border)}}, border.border,
                  [&](ChannelGroup group) {
                      add_stencil(stencil, group.count, {border.border, group.fill});
                  });
    append(Blend{blend_function<device::AddCentre>, count, {0}}, channels_ - 2 * count);
}

bool Builder::ranks_stored(const BorderSpec& border) const {
    if (computes_ || cmyk_) return false;
    if (is_wide(input_.type)) return true;
    if (is_float(input_.type) || !stored_nodata(input_)) return false;
    const float fill = narrow(fill_of(border) * white_);
    return border.border != Border::constant ||
           (as_sample(fill, input_) && fill != stored_nodata(input_) && (fill != 0 || !std::signbit(fill)));
}

void Builder::rank(Stencil stencil, const BorderSpec& border) {
    if (!ranks_stored(border)) begin_arithmetic();
    stencil.nodata_samples = marked_ ? NodataRange{device::nodata_marker} : nodata_range(input_);
    if (!computes_ && is_wide(input_.type))
        stencil.exact_fill = valid_sample(fill_of(border) * white_, input_);
    if (stencil.nodata_samples || stencil.kind == Stencil::Kind::median || stencil.shape != Shape::square)
        return add_stencil(std::move(stencil), channels_, border);
    // The minimum or maximum of a square is separable: first down the columns, then along the rows.
    Stencil across = stencil;
    stencil.radius_x = across.radius_y = 0;
    add_stencil(std::move(stencil), channels_, border);
    add_stencil(std::move(across), channels_, border);
}

void Builder::leave_exact_ranks() {
    const auto is_filter = [](const GraphNode& node) {
        return std::holds_alternative<Stencil>(node.primitive);
    };
    if (std::ranges::none_of(graph_, is_filter)) return;
    // So far the graph is a simple chain, and no node depends on whether nodata is marked. So the marking can
    // move to its start.
    Graph earlier = std::exchange(graph_, {});
    channels_ = input_.channels;
    if (stored_nodata(input_)) mark_nodata();
    for (GraphNode& node : earlier) {
        if (auto* stencil = std::get_if<Stencil>(&node.primitive)) {
            stencil->exact_fill.reset();
            if (marked_) stencil->nodata_samples = {device::nodata_marker};
        }
        append(std::move(node.primitive), node.channels);
    }
}

void Builder::add_lines(const std::vector<double>& column, const std::vector<double>& row, int count,
                        BorderSpec border, double last_fill) {
    for (const bool down : {true, false}) {
        const std::vector<double>& weights = down ? column : row;
        if (weights.size() == 1) continue;
        Stencil line{.kind = Stencil::Kind::line,
                     .count = count,
                     .border = border.border,
                     .fill = narrow(border.fill),
                     .last_fill = narrow(last_fill)};
        (down ? line.radius_y : line.radius_x) = static_cast<int>(weights.size() / 2);
        for (const double weight : weights) line.constants.push_back(narrow(weight));
        append(std::move(line), channels_);
        effects_.changes_values = true;

        // Beyond the image's sides, the horizontal pass must see what the vertical pass would make of the
        // fill.
        const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
        border.fill *= sum;
        last_fill *= sum;
    }
}

void Builder::blur(const std::vector<double>& column, const std::vector<double>& row, double gain,
                   const BorderSpec& border) {
    const bool uses_alpha = alpha_ == Alpha::straight;
    const double fill = fill_of(border) * white_;
    if (column.size() > 1 || row.size() > 1 || uses_alpha) begin_arithmetic();
    if (marked_) {
        return average_valid(fill, /*least=*/0, [&](std::span<const ChannelGroup> groups) {
            filter_groups(groups, border.border, [&](ChannelGroup group) {
                add_lines(column, row, group.count, {border.border, group.fill}, group.fill);
            });
        });
    }
    effects_.changes_values |= uses_alpha;
    if (uses_alpha) scale(color_channels(), 1, AlphaMode::premultiply);
    // A constant border has the fill in alpha too, so its premultiplied colour is the fill squared.
    add_lines(column, row, channels_, {border.border, uses_alpha ? fill * fill : fill}, fill);
    if (gain != 1) scale(channels_, gain);
    if (uses_alpha) scale(color_channels(), 1, AlphaMode::unpremultiply);
}

void Builder::resample(const Resample& resample) {
    const auto add_resamples = [&](int nearest_channels) {
        Resample whole = resample;
        whole.nearest_channels = nearest_channels;
        if (const auto growing = two_pass_resizes_.find(resample_count_++);
            growing != two_pass_resizes_.end()) {
            Resample shrinking = whole;
            shrinking.unchanged_side = growing->second;
            append(shrinking, channels_);
        }
        append(whole, channels_);
    };
    if (resample.only_copies()) return add_resamples(0);
    begin_arithmetic();
    effects_.changes_values = true;
    // With nodata, the last third of the channels holds the originals, which take their nearest source.
    if (marked_)
        return average_valid(/*fill=*/0, least_resized_weight,
                             [&](std::span<const ChannelGroup>) { add_resamples(channels_ / 3); });
    const bool uses_alpha = alpha_ == Alpha::straight;
    if (uses_alpha) scale(color_channels(), 1, AlphaMode::premultiply);
    add_resamples(0);
    if (uses_alpha) scale(color_channels(), 1, AlphaMode::unpremultiply);
}

void Builder::unsharp(const std::vector<double>& weights, double amount, const BorderSpec& border) {
    begin_arithmetic();
    const double fill = fill_of(border) * white_;
    const int count = color_channels();
    if (marked_) {
        split_nodata(count, /*for_nodata=*/0);
        filter_groups(std::array{ChannelGroup{count, 1}, ChannelGroup{count, fill}}, border.border,
                      [&](ChannelGroup group) {
                          add_lines(weights, weights, group.count, {border.border, group.fill}, group.fill);
                      });
        return append(Blend{blend_function<device::UnsharpValid>, count, {narrow(amount)}},
                      channels_ - 2 * count);
    }
    const auto original = static_cast<ValueId>(graph_.size());
    add_lines(weights, weights, count, {border.border, fill}, fill);
    append(Blend{blend_function<device::Unsharp>, count, {narrow(amount)}}, channels_);
    graph_.back().inputs.push_back(original);
}

void Builder::bilateral(int radius, double sigma_space, double sigma_color, const BorderSpec& border) {
    const double gain = values::bilateral_gain(sigma_color * white_);
    Stencil stencil{Stencil::Kind::bilateral, radius, radius,
                    values::bilateral_constants(radius, sigma_space, sigma_color * white_ * gain)};
    const bool by_pixel = begin_mixing();
    begin_arithmetic();
    if (marked_) stencil.nodata_samples = {device::nodata_marker};
    stencil.has_whole_pixel_nodata = by_pixel && color_channels() == 3;
    if (by_pixel) join_color_nodata();
    if (gain != 1) scale(color_channels(), gain);
    add_stencil(std::move(stencil), color_channels(), {border.border, border.fill * gain});
    if (gain != 1) scale(color_channels(), 1 / gain);
}

}  // namespace pixweld
