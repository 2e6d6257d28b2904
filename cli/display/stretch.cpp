#include "display/stretch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "core/formats.hpp"

namespace pixweld::cli {
namespace {

/// The fraction of samples that a stretch ignores at each end. A few hot pixels would otherwise set the
/// range.
constexpr double ignored_tail = 0.01;

/// Calls `visit` with the colour channel and the value of each sample that is finite and not transparent.
template <class Visit>
void visit_visible(const DisplayMapping& mapping, const ConstView& grid, const Visit& visit) {
    const Image displayed = mapping.to_display(grid);
    const Format& format = mapping.display_format();
    const int colors = color_channels(format);
    const auto* pixel = static_cast<const float*>(displayed.view().data);
    for (std::int64_t n = 0; n < grid.width * grid.height; ++n, pixel += format.channels) {
        if (colors < format.channels && pixel[colors] <= 0) continue;
        for (int color = 0; color < colors; ++color) {
            if (std::isfinite(pixel[color])) visit(color, pixel[color]);
        }
    }
}

std::vector<float> visible_values(const DisplayMapping& mapping, const ConstView& grid) {
    std::vector<float> values;
    visit_visible(mapping, grid, [&](int /*color*/, float value) { values.push_back(value); });
    return values;
}

/// The range of `values` without the fraction `tail` at each end. If that range is a single value, the full
/// range is used.
DisplayRange range_of(std::vector<float> values, double tail) {
    if (values.empty()) return {};
    for (const double fraction : {tail, 0.0}) {
        const auto skipped = static_cast<std::ptrdiff_t>(fraction * static_cast<double>(values.size()));
        const auto low = values.begin() + skipped;
        const auto high = values.end() - 1 - skipped;
        std::nth_element(values.begin(), low, values.end());
        const float lowest = *low;
        std::nth_element(low, high, values.end());
        if (lowest < *high) return {lowest, *high};
    }
    // A flat image is shown as mid-grey, so that a change in either direction is visible.
    const float only = values[0];
    return only == 0 ? DisplayRange{} : DisplayRange{only - std::abs(only), only + std::abs(only)};
}

/// Whether over 98% of `values` lie outside `extremes`. The test uses the source's extremes and not its
/// stretch, so that a view of the source's darkest corner does not count as outside.
bool is_mostly_outside(std::span<const float> values, DisplayRange extremes) {
    const auto is_within = [&](float value) { return value >= extremes.low && value <= extremes.high; };
    return 50 * std::ranges::count_if(values, is_within) < std::ssize(values);
}

bool is_stretched(const DisplayMapping& mapping, StretchRule rule) {
    return rule == StretchRule::own || (rule == StretchRule::automatic && mapping.needs_stretch());
}

std::string format_stored_value(double displayed, const Format& format) {
    const double stored = displayed * white_of(format);
    return is_float(format.type) ? fmt::format("{:.5g}", stored) : fmt::format("{:.0f}", stored);
}

}  // namespace

Stretch stretch_of_source(const DisplayMapping& mapping, const ConstView& grid, StretchRule rule) {
    if (!is_stretched(mapping, rule)) return {};
    const std::vector<float> values = visible_values(mapping, grid);
    return {Stretch::Kind::own, range_of(values, ignored_tail), range_of(values, 0)};
}

Stretch stretch_of_result(const DisplayMapping& mapping, const ConstView& grid, StretchRule rule,
                          const Stretch& source) {
    if (!is_stretched(mapping, rule)) return {};
    std::vector<float> values = visible_values(mapping, grid);
    if (rule == StretchRule::own) return {Stretch::Kind::own, range_of(std::move(values), ignored_tail)};
    if (!is_mostly_outside(values, source.extremes)) return {Stretch::Kind::source, source.range};
    return {Stretch::Kind::own_out_of_range, range_of(std::move(values), ignored_tail)};
}

std::string stretch_label(const DisplayMapping& mapping, const Stretch& stretch) {
    std::string label = mapping.describe_channels();
    if (stretch.kind == Stretch::Kind::none && !mapping.needs_stretch()) return label;
    // In the order of Stretch::Kind.
    constexpr std::array phrases = {"no stretch: {} to {}", "display stretch {} to {}",
                                    "display stretch {} to {}, as the source",
                                    "beyond the source's values, so its own display stretch {} to {}"};
    if (!label.empty()) label += "; ";
    return label + fmt::format(fmt::runtime(phrases.at(static_cast<std::size_t>(stretch.kind))),
                               format_stored_value(stretch.range.low, mapping.stored_format()),
                               format_stored_value(stretch.range.high, mapping.stored_format()));
}

Histogram histogram_of(const DisplayMapping& mapping, const ConstView& grid, const Stretch& stretch) {
    DisplayRange range;
    if (mapping.stored_format().type != SampleType::u8) {
        const DisplayRange own = range_of(visible_values(mapping, grid), ignored_tail / 10);
        range = {std::min(stretch.range.low, own.low), std::max(stretch.range.high, own.high)};
    }
    const double white = white_of(mapping.stored_format());
    Histogram histogram{range.low * white, range.high * white};
    histogram.colors.assign(color_channels(mapping.display_format()), std::vector<int>(Histogram::bins));
    constexpr double last = Histogram::bins - 1;
    const double gain = last / (range.high - range.low);
    visit_visible(mapping, grid, [&](int color, float value) {
        const double bin = std::clamp((value - range.low) * gain + 0.5, 0.0, last);
        ++histogram.colors[color][static_cast<std::size_t>(bin)];
    });
    return histogram;
}

}  // namespace pixweld::cli
