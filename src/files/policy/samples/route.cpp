#include "files/policy/samples/route.hpp"
#include "files/policy/samples/clipping_guard.hpp"

#include <fmt/format.h>

#include "core/formats.hpp"
#include "core/nodata.hpp"
#include "files/policy/format_choice.hpp"
#include "files/policy/frames/gray_range.hpp"
#include "files/policy/frames/yuv_choice.hpp"
#include "files/policy/nodata_choice.hpp"
#include "files/policy/samples/masks.hpp"
#include "files/policy/samples/route_planner.hpp"
#include "files/policy/samples/wide_types.hpp"
#include "files/policy/type_change.hpp"
#include "steps/levels.hpp"

namespace pixweld {
namespace {

/// Clips results to `maximum`, or to one less if `maximum` is the nodata value.
PixelStage clipping_stage(const Format& format, double maximum) {
    const double top = stored_nodata(format) == maximum ? maximum - 1 : maximum;
    return numeric_stage(format, format, [=](const double* from, double* to, const PixelRun& run) {
        std::transform(from, from + run.count * format.channels, to,
                       [=](double code) { return code > maximum ? top : code; });
    });
}

}  // namespace

RoutePlanner::RoutePlanner(const Page& page, int orientation, const RouteRequest& request)
    : page_(page),
      request_(request),
      options_(request.options),
      findings_(request.findings),
      to_(request.to),
      is_lossy_(to_ == Container::jpeg ||
                (to_ == Container::tiff && options_.compression == Compression::jpeg)),
      is_map_(request.is_map),
      variant_{orientation},
      nodata_(declared_nodata(page, options_)),
      nodata_pixel_(page.nodata_pixel),
      maximum_(page.format.bits != 0 ? static_cast<std::uint32_t>(highest_code(page.format)) : page.maximum) {
}

SampleRoute RoutePlanner::plan() && {
    route_.stored = route_.source = stored_format(page_, options_);
    if (nodata_) route_.stored.nodata = parse_nodata(*nodata_);
    route_.result.rgb = page_.rgb;
    route_.effect = effect_on(route_.source);
    if (!page_.color_key.empty()) open_color_key();
    find_mask();
    if (page_.storage.white_is_zero) open_polarity();
    if (page_.palette) open_palette();
    if (route_.source.cmyk) open_inks();
    append_steps();
    choose_target();
    find_unclipped();
    if (std::optional stage = wide_conversion_stage(pipeline(), route_.source, route_.target, page_.size()))
        close_first_with(std::move(*stage));
    if (keeps_indices_) close_palette();
    if (inks_) close_inks();
    if (page_.storage.white_is_zero) close_polarity();
    route_.result.format = route_.closing.empty() ? route_.target : route_.closing.back().to;
    if (!page_.color_key.empty()) close_color_key();
    route_mask();
    route_.pipeline = &pipeline();
    return std::move(route_);
}

const Pipeline& RoutePlanner::pipeline() const {
    return PipelineAccess::variant(request_.pipeline, variant_);
}

PipelineEffect RoutePlanner::effect_on(const Format& format) const {
    return effect_of(PipelineAccess::steps(pipeline()), format, page_.size());
}

void RoutePlanner::open_with(PixelStage stage) {
    route_.source = route_.opening.emplace_back(std::move(stage)).to;
}

void RoutePlanner::close_first_with(PixelStage stage) {
    route_.target = route_.closing.insert(route_.closing.begin(), std::move(stage))->from;
}

bool RoutePlanner::changes_type() const {
    return options_.type && (options_.type != page_.format.type || maximum_ != 0);
}

void RoutePlanner::find_mask() {
    const bool has_nodata_pixel = std::ssize(nodata_pixel_) == page_.format.channels;
    if (!page_.has_mask && !has_nodata_pixel) return;
    if (options_.ignore_nodata) return findings_.drop("mask", Cause::requested);
    if (!request_.holds_mask) findings_.drop("mask of valid pixels", Cause::container);
    if (has_frames(to_)) return;
    is_masked_ = true;
    route_.reads_mask = page_.has_mask;
    if (!page_.has_mask) open_with(mask_matching_stage(route_.source, nodata_pixel_));
}

bool RoutePlanner::keeps_codes() const {
    if (maximum_ == 0 || options_.type || is_lossy_ || has_frames(to_)) return false;
    // Values of fewer than 8 bits are shades of grey, unless the input is a map or an array, or declares its
    // own maximum as PNM does.
    const bool are_counts = maximum_ > 255 || is_map_ || options_.keep_values || keeps_indices_ ||
                            request_.from == Container::npy ||
                            (maximum_ > 1 && is_one_of(request_.from, {Container::pnm, Container::pam}));
    if (is_for_numbers(to_)) return are_counts;
    const bool fits_png = route_.target.channels == 1 && (maximum_ == 1 || maximum_ == 3 || maximum_ == 15);
    return (are_counts || route_.effect.values == ValueEffect::copies) &&
           (to_ != Container::png || fits_png || keeps_indices_);
}

void RoutePlanner::choose_target() {
    Format& source = route_.source;
    Format& target = route_.target;
    target = target_format(pipeline(), source, request_.from, to_, options_, findings_);
    // A Format does not say that no sample exceeds its white, so levels are checked against the maximum here.
    if (maximum_ != 0) check_levels(PipelineAccess::steps(pipeline()), source, maximum_);
    if (target.is_yuv()) target.yuv = written_yuv(pipeline(), page_.size(), source, target, to_, options_);
    if (keeps_codes()) {
        target.bits = source.bits;
        target.white = source.white;
        route_.result.maximum = maximum_;
    } else if (keeps_indices_ && !display_color_ && !has_frames(to_) &&
               white_of(target) != white_of(source)) {
        // Palette indices must never be rescaled.
        target.white = white_of(source);
    }
    const double own_white = white_of(target);
    choose_white(pipeline(), source, target, options_);
    if (white_of(target) != own_white && target.alpha != Alpha::none)
        findings_.warn("`--keep-values` keeps the numbers of alpha too, which changes what they mean");
    add_gray_range_steps(variant_, page_, target, to_, options_);
    route_.gain = white_of(target) / white_of(source);
    if (is_map_ && maximum_ != 0 && route_.gain != 1 && !options_.type) {
        findings_.lose(fmt::format("its codes are scaled, so that {} becomes {}: `--keep-values` keeps them",
                                   maximum_, white_of(target)));
    }
    // Stretching a low bit depth keeps the meaning of each shade of grey, so the nodata value is stretched
    // too.
    const bool stretches = maximum_ != 0 && maximum_ < 255 && !options_.type;
    // A nodata value above the maximum matches no input sample, but would match some of the stretched ones.
    if (maximum_ != 0 && route_.gain != 1 && route_.stored.nodata > maximum_) nodata_.reset();
    route_.result.nodata =
        choose_nodata(nodata_, stretches ? route_.gain : 1, source, target, options_, findings_);
    // The pipeline itself clips to the format's `bits`, but cannot clip to any other maximum.
    if (route_.result.maximum != 0 && route_.effect.values != ValueEffect::copies &&
        (target.bits == 0 || is_masked_))
        close_first_with(clipping_stage(target, maximum_));
}

void RoutePlanner::find_unclipped() {
    const Format& source = route_.source;
    const Format& target = route_.target;
    if (source.type == target.type || has_frames(request_.from) || has_frames(to_)) return;
    const Bounds room = room_in(target);
    // A value that rounds to the lowest or highest code value does not count as clipped.
    const Bounds unclipped{(room.low - 0.5) / route_.gain, (room.high + 0.5) / route_.gain};
    Bounds numbers = room_in(source);
    if (maximum_ != 0 && !is_float(source.type))
        numbers = {is_signed_integer(source.type) ? -1.0 - maximum_ : 0, static_cast<double>(maximum_)};
    if (numbers.low >= unclipped.low && numbers.high <= unclipped.high) return;
    // The steps that this plan appends are ignored, because they are not the user's and do not change the
    // range.
    const Pipeline& own =
        PipelineAccess::variant(request_.pipeline, {variant_.orientation, variant_.only_geometry});
    if (effect_of(PipelineAccess::steps(own), source, page_.size()).values <= ValueEffect::keeps)
        route_.unclipped = unclipped;
}

void RoutePlanner::route_mask() {
    Page& result = route_.result;
    if (has_frames(request_.from)) return;
    if (!is_masked_) {
        // Lossy compression moves samples away from the nodata value and onto it, so a mask is written as
        // well.
        result.has_mask = is_lossy_ && request_.holds_mask && stored_nodata(result.format);
        if (result.has_mask)
            route_.closing.push_back(mask_matching_stage(
                result.format, std::vector(result.format.channels, *result.format.nodata)));
        return;
    }
    // The clipping guard can exclude masked samples only if they are nodata, so it rules out the mask
    // channel.
    const bool only_moves =
        route_.effect.only_moves_pixels() && route_.source == route_.target && !route_.unclipped;
    const bool keeps_pixel =
        !nodata_pixel_.empty() && !route_.converts_colors && !route_.effect.picks_channels &&
        result.format.channels == page_.format.channels &&
        std::ranges::all_of(nodata_pixel_,
                            [&](double value) { return as_sample(value, result.format).has_value(); });
    if (keeps_pixel) result.nodata_pixel = nodata_pixel_;
    result.has_mask = request_.holds_mask && (page_.has_mask || !only_moves || !keeps_pixel || is_lossy_ ||
                                              to_ == Container::tiff || request_.purpose == Purpose::array);

    if (only_moves && request_.purpose != Purpose::screen && route_.source.channels < max_channels) {
        route_.reads_mask = route_.reads_mask && result.has_mask;
        if (!result.has_mask) return;
        variant_.only_geometry = true;
        open_with(mask_joining_stage(route_.source));
        return close_first_with(mask_splitting_stage(route_.target));
    }
    std::vector fill(route_.target.channels, stored_nodata(route_.target).value_or(0));
    if (const int alpha = alpha_index(route_.target); alpha >= 0) fill[alpha] = 0;
    open_with(mask_widening_stage(route_.source));
    close_first_with(mask_narrowing_stage(route_.source, route_.target, keeps_pixel ? nodata_pixel_ : fill));
}

SampleRoute route_of(const Page& page, int orientation, const RouteRequest& request) {
    return RoutePlanner(page, orientation, request).plan();
}

bool have_same_route(const Page& first, const Page& second) {
    const auto facts_of = [](const Page& page) {
        return std::tie(page.width, page.height, page.format, page.rgb, page.nodata, page.orientation,
                        page.maximum, page.palette, page.has_mask, page.nodata_pixel, page.color_key,
                        page.storage.white_is_zero);
    };
    // CMYK pages never share a plan, because each may have its own ICC profile.
    return !first.format.cmyk && facts_of(first) == facts_of(second);
}

}  // namespace pixweld
