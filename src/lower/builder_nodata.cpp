// The Builder's methods for nodata.
//
// Between steps, nodata is one particular float, the marker device::nodata_marker. Within a step, extra
// channels carry the masks and originals that it needs, so that the engines need not know about nodata.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/formats.hpp"
#include "core/nodata.hpp"
#include "lower/builder.hpp"
#include "pixweld/error.hpp"

namespace pixweld {
namespace {

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
constexpr float unbounded = std::numeric_limits<float>::infinity();

template <class Function>
Tone plain_tone(int count, std::vector<float> constants) {
    return {tone_function<Function>, count, 1, AlphaMode::none, std::move(constants)};
}

/// The float farthest from the nodata value of `format`, toward `neighbour`, that would still be stored as
/// nodata.
float edge_toward(float neighbour, const Format& format) {
    const NodataRange range = nodata_range(format).value();
    const auto nodata = static_cast<float>(range.value);
    if (format.type == SampleType::f32)
        return static_cast<float>(neighbour > nodata ? range.highest : range.lowest);
    const bool half = format.type == SampleType::f16;
    // Rounding treats the infinity of f16 as the next power of two.
    const auto finite = [half](float value) { return half ? std::clamp(value, -0x1p16F, 0x1p16F) : value; };
    const float middle = (finite(nodata) + finite(neighbour)) / 2;
    const float stored = half ? device::half_to_float(device::float_to_half(middle)) : std::nearbyint(middle);
    return stored == nodata ? middle : std::nextafter(middle, nodata);
}

/// The constants of device::StoreNodata.
std::vector<float> store_nodata_constants(const Format& format) {
    const auto nodata = static_cast<float>(stored_nodata(format).value());
    if (std::isnan(nodata)) return {nodata, 1, 0, 0, 0, nodata};
    const NodataNeighbours neighbours = nodata_neighbours(format);
    const auto below = static_cast<float>(neighbours.below);
    const auto above = static_cast<float>(neighbours.above);
    // At a limit of the type, integers are clipped onto the nodata value, while floats overflow to infinity.
    const auto edge = [&](float neighbour, float outward) {
        if ((neighbour > nodata) == (outward > 0)) return edge_toward(neighbour, format);
        return is_float(format.type) && std::isfinite(nodata) ? edge_toward(outward, format) : outward;
    };
    const float for_nan = nodata == 0 && !is_float(format.type) ? above : not_a_number;
    return {nodata, edge(below, -unbounded), edge(above, unbounded), below, above, for_nan};
}

}  // namespace

void Builder::arrange(std::initializer_list<std::array<int, 2>> groups, int rest) {
    std::vector<int> picks;
    for (const auto [first, count] : groups) {
        for (int channel = first; channel < first + count; ++channel) picks.push_back(channel);
    }
    for (int channel = rest; channel < channels_; ++channel) picks.push_back(channel);
    select(std::move(picks));
}

void Builder::mark_nodata() {
    marked_ = true;
    effects_.changes_values = true;
    // The host marks such nodata before the chain runs: see runtime/narrowing.hpp.
    if (!float_distinguishes_nodata(input_)) return;
    const std::optional<NodataRange> nodata = nodata_range(input_);
    if (nodata && !is_float(input_.type))
        return append(
            plain_tone<device::Substitute>(channels_, {narrow(nodata->value), device::nodata_marker}),
            channels_);
    // The range from 1 to 0 is empty, so only NaN matches.
    std::vector constants = {1.0F, 0.0F, nodata ? device::nodata_marker : not_a_number};
    if (nodata && !std::isnan(nodata->value))
        constants = {narrow(nodata->lowest), narrow(nodata->highest), not_a_number};
    append(plain_tone<device::MarkNodata>(channels_, std::move(constants)), channels_);
}

void Builder::store_nodata(const Format& output, bool mixes_by_pixel) {
    if (output.is_yuv()) {
        effects_.warnings.emplace_back("YUV has no nodata, so it is written as 0");
        if (mixes_by_pixel) join_color_nodata();
        return replace_nodata(channels_, 0);
    }
    if (!stored_nodata(output)) {
        throw UsageError(
            fmt::format("the input has nodata, so the output needs a nodata value that {} can hold",
                        to_string(output.type)));
    }
    if (float_distinguishes_nodata(output))
        append(plain_tone<device::StoreNodata>(channels_, store_nodata_constants(output)), channels_);
}

void Builder::replace_nodata(int count, float by, std::optional<float> others) {
    append(others ? plain_tone<device::ReplaceNodata>(count, {by, *others})
                  : plain_tone<device::Substitute>(count, {device::nodata_marker, by}),
           channels_);
}

void Builder::keep_nodata(int count) {
    append(Blend{blend_function<device::KeepNodata>, count, {device::nodata_marker}}, channels_ - count);
}

void Builder::split_nodata(int count, float for_nodata) {
    arrange({{0, count}}, 0);
    replace_nodata(count, 0);
    arrange({{count, count}}, 0);
    replace_nodata(count, for_nodata, 1 - for_nodata);
}

bool Builder::has_pixel_nodata() const {
    if (input_.type != SampleType::u8 || !stored_nodata(input_) || input_.cmyk) return false;
    if (color_channels() != 3 && color_channels() != 4) return false;
    // A channel that was mixed otherwise has no stored value to go back to where it is nodata.
    const auto colors = std::span(origins_).first(3);
    return std::ranges::count(colors, joined_origin) == 3 || std::ranges::min(colors) >= 0;
}

std::optional<ColorTriple> Builder::colors_to_join(bool mixes_result) const {
    if (colors_to_join_ || !mixes_result || !has_pixel_nodata()) return colors_to_join_;
    if (origins_[0] == joined_origin || !effects_.changes_values) return std::nullopt;
    return ColorTriple{origins_[0], origins_[1], origins_[2]};
}

bool Builder::begin_mixing() {
    if (!has_pixel_nodata()) return false;
    colors_to_join_ = colors_to_join(/*mixes_result=*/true);
    std::fill_n(origins_.begin(), 3, joined_origin);
    return true;
}

void Builder::join_input_colors(const ColorTriple& colors) {
    begin_arithmetic();
    std::vector<int> restoring = origins_;
    arrange({{colors[0], 1}, {colors[1], 1}, {colors[2], 1}}, 0);
    join_color_nodata();
    for (int& channel : restoring) channel += 3;
    for (int n = 0; n < 3; ++n) {
        restoring[colors.at(n)] = n;
        origins_[colors.at(n)] = joined_origin;
    }
    select(std::move(restoring));
}

void Builder::unmark_colors(int flags) {
    arrange({{0, 3}}, 0);
    append(Blend{blend_function<device::AllNodata>, 1, {0}}, channels_ - 2);
    std::vector<int> picks = {1, 2, 3};
    picks.resize(picks.size() + flags, 0);
    for (int channel = 4; channel < channels_; ++channel) picks.push_back(channel);
    select(std::move(picks));
    replace_nodata(3, narrow(stored_nodata(input_).value()));
}

void Builder::join_color_nodata() {
    unmark_colors(3);
    keep_nodata(3);
}

void Builder::filter_groups(std::span<const ChannelGroup> groups, Border border,
                            const std::function<void(ChannelGroup)>& filter) {
    int all = 0;
    for (const ChannelGroup& group : groups) all += group.count;
    if (border != Border::constant) return filter({all, 0});
    if (std::ranges::count(groups, groups[0].fill, &ChannelGroup::fill) == std::ssize(groups))
        return filter({all, groups[0].fill});
    // A stencil has only one fill, so the groups take turns at being the first channels.
    for (const ChannelGroup& group : groups) {
        filter(group);
        arrange({{group.count, all - group.count}, {0, group.count}}, all);
    }
}

void Builder::add_plain_alpha() {
    const double stored = stored_nodata(input_).value_or(0);
    arrange({{channels_ - 1, 1}}, 0);
    replace_nodata(1, stored > 0 ? narrow(std::min(stored, white_)) : 0);
    arrange({{1, channels_ - 1}, {0, 1}}, channels_);
}

void Builder::apply(Tone tone) {
    if (!marked_) return append(std::move(tone), channels_);
    const int count = tone.count;
    const bool uses_alpha = tone.alpha_mode != AlphaMode::none;
    const auto* last = std::get_if<Blend>(&graph_.back().primitive);
    if (!uses_alpha && last != nullptr && last->function.index == blend_function<device::KeepNodata>.index &&
        last->count == count) {
        // The step before ended by restoring nodata from its originals. Those serve this tone too.
        graph_.pop_back();
        channels_ += count;
    } else {
        if (uses_alpha) add_plain_alpha();
        arrange({{0, count}}, 0);
    }
    append(std::move(tone), channels_);
    keep_nodata(count);
    if (uses_alpha) arrange({{0, channels_ - 1}}, channels_);
}

void Builder::flag_rows(const Matrix& matrix) {
    const int rows = matrix.rows;
    const int columns = matrix.columns;
    // Counts the nodata samples that each row would use: weights become 0 or 1, and offsets 0.
    Matrix contributors{rows, columns, false, matrix.constants};
    for (int n = 0; n < std::ssize(contributors.constants); ++n) {
        float& constant = contributors.constants[n];
        constant = n % (columns + 1) < columns && constant != 0 ? 1 : 0;
    }
    arrange({{0, columns}}, 0);
    replace_nodata(columns, 1, 0);
    append(std::move(contributors), channels_ - columns + rows);
    append(plain_tone<device::Threshold>(rows, {0, device::nodata_marker}), channels_);
    arrange({{rows, columns}, {0, rows}}, rows + columns);
}

void Builder::apply(Matrix matrix, bool by_pixel) {
    const int rows = matrix.rows;
    const int columns = matrix.columns;
    const bool uses_alpha = matrix.premultiplied;
    if (!marked_) return append(std::move(matrix), channels_ - columns + rows);

    if (uses_alpha) add_plain_alpha();
    by_pixel ? unmark_colors(rows) : flag_rows(matrix);
    append(std::move(matrix), channels_ - columns + rows);
    keep_nodata(rows);
    if (uses_alpha) arrange({{0, channels_ - 1}}, channels_);
}

void Builder::average_valid(double fill, float least,
                            const std::function<void(std::span<const ChannelGroup>)>& average) {
    const auto renormalise = [this](int count, float least_weight) {
        append(Blend{blend_function<device::Renormalise>, count, {least_weight}}, channels_ - 2 * count);
    };
    const int colors = color_channels();
    const bool uses_alpha = alpha_ == Alpha::straight;
    if (uses_alpha) {
        // Each colour must be divided by the mean alpha of just those pixels where that colour is valid.
        scale(colors, 1, AlphaMode::premultiply);
        add_plain_alpha();
        std::vector<int> picks(static_cast<std::size_t>(colors), colors + 1);
        for (int n = 0; n <= 2 * colors; ++n) picks.push_back(n < colors ? n : n - colors);
        select(std::move(picks));
        keep_nodata(colors);
    }

    const int count = channels_;
    split_nodata(count, /*for_nodata=*/0);
    average(uses_alpha
                ? std::vector<ChannelGroup>{{count, 1}, {colors, fill}, {colors, fill * fill}, {1, fill}}
                : std::vector<ChannelGroup>{{count, 1}, {count, fill}});
    renormalise(count, least);

    if (!uses_alpha) return;
    arrange({{0, 2 * colors}}, colors);
    renormalise(colors, -unbounded);
}

}  // namespace pixweld
