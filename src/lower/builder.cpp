#include "lower/builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/formats.hpp"
#include "core/nodata.hpp"
#include "pixweld/error.hpp"

namespace pixweld {
namespace {

std::vector<int> first_channels(int count) {
    std::vector<int> channels(static_cast<std::size_t>(count));
    std::iota(channels.begin(), channels.end(), 0);
    return channels;
}

std::vector<int> inverse_permutation(const std::vector<int>& order) {
    std::vector<int> result(order.size());
    for (std::size_t n = 0; n < order.size(); ++n) result[order[n]] = static_cast<int>(n);
    return result;
}

/// The stored index of each channel of `format`, in the graph's order: red, green, blue, further channels,
/// alpha.
std::vector<int> stored_order(const Format& format) {
    std::vector<int> order = first_channels(format.channels);
    if (format.padding != Padding::none)
        order.erase(format.padding == Padding::first ? order.begin() : order.end() - 1);
    if (const int alpha = alpha_index(format); alpha >= 0) {
        std::rotate(order.begin() + alpha, order.begin() + alpha + 1, order.end());
    }
    if (format.order == ChannelOrder::bgr) std::swap(order[0], order[2]);
    if (format.order == ChannelOrder::gbr) std::rotate(order.begin(), order.begin() + 2, order.begin() + 3);
    return order;
}

/// The index by which steps know the alpha channel of `format`. They see red first, so a leading alpha counts
/// as last.
int visible_alpha_of(const Format& format) {
    return alpha_index(format) == 0 ? format.channels - 1 : alpha_index(format);
}

bool is_identity(const ToneFunction& function, const std::vector<PerChannel>& constants) {
    const auto all_are = [&](std::size_t constant, double value) {
        return std::ranges::all_of(constants[constant], [value](double given) { return given == value; });
    };
    if (function.index == tone_function<device::Scale>.index) return all_are(0, 1);
    if (function.index == tone_function<device::Affine>.index) return all_are(0, 1) && all_are(1, 0);
    // The exponent follows the two factors that every device::Curve has.
    return function.index == tone_function<device::Power>.index && all_are(2, 1);
}

void check_channels(int channels) {
    if (channels <= max_channels) return;
    throw UsageError(
        fmt::format("the result would have {} channels, and the limit is {}", channels, max_channels));
}

}  // namespace

Builder::Builder(const Format& input, TwoPassResizes two_pass_resizes, std::optional<ColorTriple> joined)
    : input_(input),
      white_(white_of(input)),
      channels_(input.channels),
      alpha_(input.alpha),
      visible_alpha_(visible_alpha_of(input)),
      cmyk_(input.cmyk),
      two_pass_resizes_(std::move(two_pass_resizes)) {
    select(stored_order(input));
    if (input.is_yuv()) read_yuv();
    ingest_nodes_ = graph_.size();
    origins_ = first_channels(channels_);
    if (joined) join_input_colors(*joined);
}

void Builder::append(Primitive primitive, int channels) {
    graph_.push_back({std::move(primitive), {static_cast<ValueId>(graph_.size())}, channels});
    channels_ = channels;
}

void Builder::select(std::vector<int> picks) {
    const auto channels = static_cast<int>(picks.size());
    append(Select{std::move(picks), static_cast<float>(white_)}, channels);
}

void Builder::begin_arithmetic() {
    if (std::exchange(computes_, true)) return;
    if (is_wide(input_.type)) leave_exact_ranks();
    if (stored_nodata(input_) && !marked_) mark_nodata();
    if (cmyk_) invert_cmyk();
}

void Builder::invert_cmyk() {
    const bool uses_alpha = alpha_ == Alpha::premultiplied;
    effects_.changes_values = true;
    apply(Tone{tone_function<device::Affine>,
               4,
               1,
               uses_alpha ? AlphaMode::as_straight : AlphaMode::none,
               {-1, uses_alpha ? 1 : narrow(white_)}});
}

void Builder::require_one_per_color(std::size_t count, std::string_view what) const {
    if (count == static_cast<std::size_t>(color_channels())) return;
    throw UsageError(fmt::format("{} has {} values, but the image has {} colour channel{}{}", what, count,
                                 color_channels(), color_channels() == 1 ? "" : "s",
                                 alpha_ == Alpha::none ? "" : " (alpha is left alone)"));
}

void Builder::add_tone(const ToneFunction& function, const std::vector<PerChannel>& constants) {
    Tone tone{function, color_channels(), 1, AlphaMode::none, {}};
    for (const PerChannel& values : constants) {
        if (values.size() == 1) continue;
        require_one_per_color(values.size(), "a list");
        tone.sets = tone.count;
    }
    if (alpha_ == Alpha::premultiplied) {
        tone.alpha_mode = function.homogeneous ? AlphaMode::keep_transparent : AlphaMode::as_straight;
    }

    if (is_identity(function, constants)) {
        // An identity stays in the chain if it is exact, so that a gain which passes through 1 needs no new
        // GPU kernel.
        if (is_wide(input_.type) || tone.alpha_mode == AlphaMode::as_straight || input_.nodata) return;
    } else {
        begin_arithmetic();
        effects_.changes_values = true;
    }

    // Colour divided by alpha has its white at 1, whatever the sample type.
    const double white = tone.alpha_mode == AlphaMode::as_straight ? 1 : white_;
    for (int set = 0; set < tone.sets; ++set) {
        for (std::size_t n = 0; n < constants.size(); ++n) {
            const double value = constants[n][constants[n].size() == 1 ? 0 : set];
            tone.constants.push_back(values::in_code_values(value, function.units[n], white));
        }
    }
    apply(std::move(tone));
}

void Builder::mix(const std::vector<std::vector<double>>& rows, const PerChannel& offsets) {
    Matrix matrix{
        static_cast<int>(rows.size()), static_cast<int>(rows[0].size()), alpha_ == Alpha::premultiplied, {}};
    for (std::size_t row = 0; row < rows.size(); ++row) {
        for (const double weight : rows[row]) matrix.constants.push_back(narrow(weight));
        matrix.constants.push_back(
            narrow(offsets[offsets.size() == 1 ? 0 : row] * (matrix.premultiplied ? 1 : white_)));
    }
    check_channels(channels_ - matrix.columns + matrix.rows);
    const bool by_pixel = matrix.columns >= 3 && begin_mixing();
    begin_arithmetic();
    if (by_pixel && matrix.columns > 3) join_color_nodata();
    const bool stays_joined = by_pixel && matrix.columns == 3;
    origins_.erase(origins_.begin(), origins_.begin() + matrix.columns);
    origins_.insert(origins_.begin(), rows.size(), stays_joined ? joined_origin : mixed_origin);
    if (matrix.rows != matrix.columns) {
        effects_.rgb = matrix.rows == 3;
        cmyk_ = false;
        if (alpha_ != Alpha::none) {
            visible_alpha_ = std::max(visible_alpha_ - matrix.columns, 0) + matrix.rows;
        }
    }
    effects_.changes_values = true;
    apply(std::move(matrix), stays_joined);
}

std::vector<int> Builder::visible_order() const {
    return inverse_permutation(stored_order({input_.type, channels_, alpha_, visible_alpha_}));
}

void Builder::pick(const std::vector<int>& picks) {
    const std::vector<int> order = visible_order();
    std::vector<int> sources;
    for (const int pick : picks) {
        if (pick >= channels_) {
            throw UsageError(
                fmt::format("there is no channel {}: the image has {}, numbered from 0", pick, channels_));
        }
        sources.push_back(order[pick]);
    }

    check_channels(static_cast<int>(sources.size()));
    if (cmyk_ &&
        (sources.size() < 4 || !std::ranges::equal(std::span(sources).first(4), first_channels(4)))) {
        begin_arithmetic();
        cmyk_ = false;
    }

    // Alpha keeps its meaning at the last place where it is picked. If nothing else is picked, it becomes a
    // grey image.
    const int colors_before = color_channels();
    const auto alphas = alpha_ == Alpha::none ? 0 : std::ranges::count(sources, channels_ - 1);
    if (alphas == 0 || alphas == std::ssize(sources)) {
        alpha_ = Alpha::none;
        visible_alpha_ = -1;
        alpha_moved_ = false;
    } else {
        const auto alpha = std::find(sources.rbegin(), sources.rend(), channels_ - 1).base() - 1;
        const auto place = static_cast<int>(alpha - sources.begin());
        alpha_moved_ = alpha + 1 != sources.end() && (alpha_moved_ || place != visible_alpha_);
        visible_alpha_ = place;
        std::rotate(alpha, alpha + 1, sources.end());
    }
    std::vector<int> origins(sources.size());
    std::ranges::transform(sources, origins.begin(), [this](int source) { return origins_[source]; });
    origins_ = std::move(origins);
    select(std::move(sources));
    if (color_channels() != colors_before && color_channels() <= 3) effects_.rgb = color_channels() == 3;
}

void Builder::flatten(const std::array<double, 3>& background, bool clips) {
    if (alpha_ == Alpha::none) return;
    const bool by_pixel = begin_mixing();
    begin_arithmetic();
    if (by_pixel) join_color_nodata();
    if (marked_) {
        // An alpha that equals the nodata value, as 255 may, still says how opaque its pixel is.
        add_plain_alpha();
        arrange({{0, channels_ - 2}}, channels_ - 1);
    }
    if (clips) apply(Tone{tone_function<device::Clamp>, channels_, 1, AlphaMode::none, {0, narrow(white_)}});
    fit_alpha({.alpha = Alpha::premultiplied});

    // Alpha comes first in each sum, so that it cancels the background exactly for an opaque pixel.
    const int colors = color_channels();
    arrange({{colors, 1}, {0, colors}}, channels_);
    const bool gray_becomes_rgb = colors == 1 && std::ranges::count(background, background[0]) < 3;
    Matrix matrix{gray_becomes_rgb ? 3 : colors, channels_, false, {}};
    for (int row = 0; row < matrix.rows; ++row) {
        // At this point the fourth channel of CMYK holds 1 - black, so the background has 1 there.
        const double level = row < 3 ? background.at(row) : 1;
        matrix.constants.push_back(narrow(-level));
        for (int color = 0; color < colors; ++color)
            matrix.constants.push_back(gray_becomes_rgb || color == row ? 1 : 0);
        matrix.constants.push_back(narrow(level * white_));
    }
    alpha_ = Alpha::none;
    visible_alpha_ = -1;
    alpha_moved_ = false;
    effects_.changes_values = true;
    if (gray_becomes_rgb) effects_.rgb = true;
    origins_.assign(static_cast<std::size_t>(matrix.rows), mixed_origin);
    apply(std::move(matrix));
}

Format Builder::natural_format() const {
    if (input_.packing != nullptr && (channels_ == 3 || (channels_ == 1 && input_.is_yuv()))) return input_;
    Format format{.type = input_.type, .channels = channels_, .alpha = alpha_, .planar = input_.planar};
    if (channels_ == input_.channels && visible_alpha_ == visible_alpha_of(input_)) {
        format.alpha_channel = input_.alpha_channel;
    } else if (visible_alpha_ != channels_ - 1) {
        format.alpha_channel = visible_alpha_;
    }
    if (color_channels() >= 3) format.order = input_.order;
    format.nodata = input_.nodata;
    format.bits = input_.bits;
    format.white = input_.white;
    format.cmyk = cmyk_;
    if (input_.padding != Padding::none && channels_ == input_.channels - 1) {
        format.channels = input_.channels;
        format.padding = input_.padding;
    }
    return format;
}

void Builder::fit_cmyk(const Format& output) {
    if (input_.cmyk && !cmyk_ && !output.cmyk)
        effects_.warnings.emplace_back("the result is no longer CMYK: its channels are made of 1 - ink");
    if (!cmyk_ || output.cmyk || color_channels() != 4 || pixweld::color_channels(output) != 3) return;
    effects_.warnings.emplace_back(
        "the output cannot be CMYK, so it is plain RGB, made without a colour profile");
    effects_.rgb = true;
    if (alpha_ == Alpha::premultiplied) fit_alpha({.alpha = Alpha::straight});
    const int rest = channels_ - 4;
    arrange({{0, 3}, {4, rest}, {3, 1}}, channels_);
    const auto white = static_cast<float>(white_);
    apply(Tone{tone_function<device::Divide>, 3, 1, AlphaMode::premultiply, {white, 1 / white}});
    // Each colour depends on black, so it is nodata where black is.
    const int black = channels_ - 1;
    if (marked_) {
        arrange({{0, 3}, {black, 1}, {black, 1}, {black, 1}}, 3);
        keep_nodata(3);
    }
    select(first_channels(black));
    if (rest > 0) visible_alpha_ = 3;
}

void Builder::fit_channels(const Format& output) {
    const int colors = pixweld::color_channels(output);
    const bool has_alpha = alpha_ != Alpha::none;
    const bool wants_alpha = output.alpha != Alpha::none;
    const bool same_alpha =
        has_alpha == wants_alpha && (!alpha_moved_ || visible_alpha_ == alpha_index(output));

    if (output.channels == channels_ && !same_alpha) {
        // The image and the output disagree on which channel is alpha. The channels are then stored in the
        // order that the user sees.
        const std::vector<int> visible = visible_order();
        std::vector<int> picks;
        for (const int channel :
             stored_order({output.type, channels_, output.alpha, visible_alpha_of(output)})) {
            picks.push_back(visible[channel]);
        }
        select(std::move(picks));
        alpha_ = output.alpha;
        return;
    }

    const bool gray_to_rgb = color_channels() == 1 && colors == 3;
    if (colors != color_channels() && !gray_to_rgb) {
        throw UsageError(fmt::format(
            "the pipeline gives {} colour channel{} but the output has {}: end it with gray() or channels()",
            color_channels(), color_channels() == 1 ? "" : "s", colors));
    }
    std::vector<int> picks = gray_to_rgb ? std::vector<int>{0, 0, 0} : first_channels(colors);
    if (wants_alpha) picks.push_back(has_alpha ? channels_ - 1 : -1);
    if (has_alpha && !wants_alpha)
        effects_.warnings.emplace_back("the output has no alpha, so alpha is dropped");
    if (has_alpha != wants_alpha) alpha_ = output.alpha;
    select(std::move(picks));
}

void Builder::fit_alpha(const Format& output) {
    if (alpha_ == output.alpha) return;
    const auto white = static_cast<float>(white_);
    begin_arithmetic();
    effects_.changes_values = true;
    alpha_ = output.alpha;
    apply(output.alpha == Alpha::premultiplied
              ? Tone{tone_function<device::Divide>,
                     color_channels(),
                     1,
                     AlphaMode::premultiply,
                     {white, 1 / white}}
              : Tone{tone_function<device::Scale>, color_channels(), 1, AlphaMode::unpremultiply, {white}});
}

void Builder::fit_type(const Format& output) {
    const double gain = white_of(output) / white_;
    effects_.changes_values |= output.type != input_.type || gain != 1;
    if (gain == 1) return;
    const auto rounded = static_cast<float>(white_ / white_of(output));
    apply(values::divides_exactly(white_, white_of(output))
              ? Tone{tone_function<device::Divide>, channels_, 1, AlphaMode::none, {rounded, 1 / rounded}}
              : Tone{tone_function<device::Scale>,
                     channels_,
                     1,
                     AlphaMode::none,
                     {values::gain_between(white_, white_of(output))}});
}

Plan Builder::finish(const Format& stored) && {
    const Format output = without_padding(stored);
    if (only_repacks(output)) return make_plan(input_, {}, output, {});
    const bool mixes_by_pixel = output.is_yuv() && has_pixel_nodata();
    // In an output of 16 bits or fewer, a mere change of type shows nothing of float32's rounding.
    const bool may_show_rounding = computes_ || size_of(output.type) > 2;
    effects_.changes_values |= input_.is_yuv() || output.is_yuv();
    const bool same_nodata = !output.nodata || (input_.nodata && same_value(*input_.nodata, *output.nodata));
    if (output.type != input_.type || output.bits != input_.bits || white_of(output) != white_ ||
        output.cmyk != cmyk_ || output.is_yuv() || !same_nodata) {
        begin_arithmetic();
    }
    if (computes_ && !marked_ && stored_nodata(output)) mark_nodata();
    fit_cmyk(output);
    fit_channels(output);
    fit_alpha(output);
    if (computes_ && output.cmyk) invert_cmyk();
    if (!output.is_yuv()) fit_type(output);
    if (marked_) store_nodata(output, mixes_by_pixel);
    if (output.is_yuv()) write_yuv(output);
    if (computes_ && output.bits != 0)
        append(Tone{tone_function<device::Clamp>,
                    channels_,
                    1,
                    AlphaMode::none,
                    {0, narrow(highest_stored_value(output))}},
               channels_);
    select(inverse_permutation(stored_order(output)));
    if (stored.padding != Padding::none) {
        std::vector<int> picks = first_channels(channels_);
        picks.insert(stored.padding == Padding::first ? picks.begin() : picks.end(), -1);
        append(Select{std::move(picks), narrow(highest_stored_value(stored))}, stored.channels);
    }
    if (computes_ && effects_.changes_values && is_wide(input_.type) && may_show_rounding)
        effects_.warnings.emplace_back(
            "the samples go through arithmetic in float32, which keeps 24 bits of them");
    // Nodata that float32 cannot distinguish is converted on the host: see runtime/narrowing.hpp.
    const auto format_for_chain = [this](Format format) {
        if (marked_ && !float_distinguishes_nodata(format)) format.type = SampleType::f32;
        return format;
    };
    Plan plan =
        make_plan(format_for_chain(input_), std::move(graph_), format_for_chain(stored), std::move(effects_));
    plan.input = input_;
    plan.output = stored;
    return plan;
}

}  // namespace pixweld
