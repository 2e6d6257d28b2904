#include "files/policy/samples/sample_plan.hpp"
#include "files/policy/samples/clipping_guard.hpp"

#include <fmt/format.h>

#include "core/formats.hpp"
#include "core/nodata.hpp"
#include "files/policy/format_choice.hpp"
#include "files/policy/frames/gray_range.hpp"
#include "files/policy/frames/yuv_choice.hpp"
#include "files/policy/nodata_choice.hpp"
#include "files/policy/samples/masks.hpp"
#include "files/policy/samples/sample_planner.hpp"
#include "files/policy/samples/wide_types.hpp"
#include "files/policy/type_change.hpp"
#include "steps/levels.hpp"

namespace pixweld {
namespace {

/// Clips results to `maximum`, or to one less if `maximum` is the nodata value.
PixelConverter clipping_converter(const Format& format, double maximum) {
    const double top = stored_nodata(format) == maximum ? maximum - 1 : maximum;
    return numeric_converter(format, format, [=](const double* from, double* to, const PixelSpan& pixels) {
        std::transform(from, from + pixels.count * format.channels, to,
                       [=](double code_value) { return code_value > maximum ? top : code_value; });
    });
}

}  // namespace

SamplePlanner::SamplePlanner(const Page& page, int orientation, const SamplePlanRequest& request)
    : page_(page),
      request_(request),
      options_(request.options),
      findings_(request.findings),
      to_(request.to),
      is_lossy_(to_ == Container::jpeg ||
                (to_ == Container::tiff && options_.compression == Compression::jpeg)),
      is_georeferenced_(request.is_georeferenced),
      variant_{orientation},
      nodata_(declared_nodata(page, options_)),
      nodata_pixel_(page.nodata_pixel),
      maximum_(page.format.bits != 0 ? static_cast<std::uint32_t>(highest_stored_value(page.format))
                                     : page.maximum) {}

SamplePlan SamplePlanner::plan() && {
    sample_plan_.stored = sample_plan_.source = stored_format(page_, options_);
    if (nodata_) sample_plan_.stored.nodata = parse_nodata(*nodata_);
    sample_plan_.result.rgb = page_.rgb;
    sample_plan_.effect = effect_on(sample_plan_.source);
    if (!page_.color_key.empty()) plan_input_color_key();
    find_mask();
    if (page_.storage.white_is_zero) plan_input_polarity();
    if (page_.palette) plan_input_palette();
    if (sample_plan_.source.cmyk) plan_input_cmyk();
    append_steps();
    choose_target();
    find_unclipped();
    if (std::optional converter =
            wide_type_converter(pipeline(), sample_plan_.source, sample_plan_.target, page_.size()))
        prepend_output_converter(std::move(*converter));
    if (keeps_indices_) plan_output_palette();
    if (cmyk_model_) plan_output_cmyk();
    if (page_.storage.white_is_zero) plan_output_polarity();
    sample_plan_.result.format = sample_plan_.output_converters.empty()
                                     ? sample_plan_.target
                                     : sample_plan_.output_converters.back().to;
    if (!page_.color_key.empty()) plan_output_color_key();
    plan_mask();
    sample_plan_.pipeline = &pipeline();
    return std::move(sample_plan_);
}

const Pipeline& SamplePlanner::pipeline() const {
    return PipelineAccess::variant(request_.pipeline, variant_);
}

PipelineEffect SamplePlanner::effect_on(const Format& format) const {
    return effect_of(PipelineAccess::steps(pipeline()), format, page_.size());
}

void SamplePlanner::append_input_converter(PixelConverter converter) {
    sample_plan_.source = sample_plan_.input_converters.emplace_back(std::move(converter)).to;
}

void SamplePlanner::prepend_output_converter(PixelConverter converter) {
    sample_plan_.target =
        sample_plan_.output_converters.insert(sample_plan_.output_converters.begin(), std::move(converter))
            ->from;
}

bool SamplePlanner::changes_type() const {
    return options_.type && (options_.type != page_.format.type || maximum_ != 0);
}

void SamplePlanner::find_mask() {
    const bool has_nodata_pixel = std::ssize(nodata_pixel_) == page_.format.channels;
    if (!page_.has_mask && !has_nodata_pixel) return;
    if (options_.ignore_nodata) return findings_.drop("mask", Cause::requested);
    if (!request_.holds_mask) findings_.drop("mask of valid pixels", Cause::container);
    if (has_frames(to_)) return;
    is_masked_ = true;
    sample_plan_.reads_mask = page_.has_mask;
    if (!page_.has_mask) append_input_converter(mask_matching_converter(sample_plan_.source, nodata_pixel_));
}

bool SamplePlanner::keeps_stored_values() const {
    if (maximum_ == 0 || options_.type || is_lossy_ || has_frames(to_)) return false;
    // Values of fewer than 8 bits are shades of grey, unless the input is a map or an array, or declares its
    // own maximum as PNM does.
    const bool values_are_data = maximum_ > 255 || is_georeferenced_ || options_.keep_values ||
                                 keeps_indices_ || request_.from == Container::npy ||
                                 (maximum_ > 1 && is_one_of(request_.from, {Container::pnm, Container::pam}));
    if (holds_bare_numbers(to_)) return values_are_data;
    const bool fits_png =
        sample_plan_.target.channels == 1 && (maximum_ == 1 || maximum_ == 3 || maximum_ == 15);
    return (values_are_data || sample_plan_.effect.values == ValueEffect::copies) &&
           (to_ != Container::png || fits_png || keeps_indices_);
}

void SamplePlanner::choose_target() {
    Format& source = sample_plan_.source;
    Format& target = sample_plan_.target;
    target = target_format(pipeline(), source, request_.from, to_, options_, findings_);
    // A Format does not say that no sample exceeds its white, so levels are checked against the maximum here.
    if (maximum_ != 0) check_levels(PipelineAccess::steps(pipeline()), source, maximum_);
    if (target.is_yuv()) target.yuv = written_yuv(pipeline(), page_.size(), source, target, to_, options_);
    if (keeps_stored_values()) {
        target.bits = source.bits;
        target.white = source.white;
        sample_plan_.result.maximum = maximum_;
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
    sample_plan_.gain = white_of(target) / white_of(source);
    if (is_georeferenced_ && maximum_ != 0 && sample_plan_.gain != 1 && !options_.type) {
        findings_.lose(
            fmt::format("its stored values are scaled, so that {} becomes {}: `--keep-values` keeps them",
                        maximum_, white_of(target)));
    }
    // Stretching a low bit depth keeps the meaning of each shade of grey, so the nodata value is stretched
    // too.
    const bool stretches = maximum_ != 0 && maximum_ < 255 && !options_.type;
    // A nodata value above the maximum matches no input sample, but would match some of the stretched ones.
    if (maximum_ != 0 && sample_plan_.gain != 1 && sample_plan_.stored.nodata > maximum_) nodata_.reset();
    sample_plan_.result.nodata =
        choose_nodata(nodata_, stretches ? sample_plan_.gain : 1, source, target, options_, findings_);
    // The pipeline itself clips to the format's `bits`, but cannot clip to any other maximum.
    if (sample_plan_.result.maximum != 0 && sample_plan_.effect.values != ValueEffect::copies &&
        (target.bits == 0 || is_masked_))
        prepend_output_converter(clipping_converter(target, maximum_));
}

void SamplePlanner::find_unclipped() {
    const Format& source = sample_plan_.source;
    const Format& target = sample_plan_.target;
    if (source.type == target.type || has_frames(request_.from) || has_frames(to_)) return;
    const Bounds representable = representable_range(target);
    // A value that rounds to the lowest or highest code value does not count as clipped.
    const Bounds unclipped{(representable.low - 0.5) / sample_plan_.gain,
                           (representable.high + 0.5) / sample_plan_.gain};
    Bounds numbers = representable_range(source);
    if (maximum_ != 0 && !is_float(source.type))
        numbers = {is_signed_integer(source.type) ? -1.0 - maximum_ : 0, static_cast<double>(maximum_)};
    if (numbers.low >= unclipped.low && numbers.high <= unclipped.high) return;
    // The steps that this plan appends are ignored, because they are not the user's and do not change the
    // range.
    const Pipeline& own =
        PipelineAccess::variant(request_.pipeline, {variant_.orientation, variant_.only_geometry});
    if (effect_of(PipelineAccess::steps(own), source, page_.size()).values <= ValueEffect::keeps)
        sample_plan_.unclipped = unclipped;
}

void SamplePlanner::plan_mask() {
    Page& result = sample_plan_.result;
    if (has_frames(request_.from)) return;
    if (!is_masked_) {
        // Lossy compression moves samples away from the nodata value and onto it, so a mask is written as
        // well.
        result.has_mask = is_lossy_ && request_.holds_mask && stored_nodata(result.format);
        if (result.has_mask)
            sample_plan_.output_converters.push_back(mask_matching_converter(
                result.format, std::vector(result.format.channels, *result.format.nodata)));
        return;
    }
    // The clipping guard can exclude masked samples only if they are nodata, so it rules out the mask
    // channel.
    const bool only_moves = sample_plan_.effect.only_moves_pixels() &&
                            sample_plan_.source == sample_plan_.target && !sample_plan_.unclipped;
    const bool keeps_nodata_pixel =
        !nodata_pixel_.empty() && !sample_plan_.converts_colors && !sample_plan_.effect.picks_channels &&
        result.format.channels == page_.format.channels &&
        std::ranges::all_of(nodata_pixel_,
                            [&](double value) { return as_sample(value, result.format).has_value(); });
    if (keeps_nodata_pixel) result.nodata_pixel = nodata_pixel_;
    result.has_mask =
        request_.holds_mask && (page_.has_mask || !only_moves || !keeps_nodata_pixel || is_lossy_ ||
                                to_ == Container::tiff || request_.purpose == Purpose::array);

    if (only_moves && request_.purpose != Purpose::screen && sample_plan_.source.channels < max_channels) {
        sample_plan_.reads_mask = sample_plan_.reads_mask && result.has_mask;
        if (!result.has_mask) return;
        variant_.only_geometry = true;
        append_input_converter(mask_joining_converter(sample_plan_.source));
        return prepend_output_converter(mask_splitting_converter(sample_plan_.target));
    }
    std::vector fill(sample_plan_.target.channels, stored_nodata(sample_plan_.target).value_or(0));
    if (const int alpha = alpha_index(sample_plan_.target); alpha >= 0) fill[alpha] = 0;
    append_input_converter(mask_to_nodata_converter(sample_plan_.source));
    prepend_output_converter(nodata_to_mask_converter(sample_plan_.source, sample_plan_.target,
                                                      keeps_nodata_pixel ? nodata_pixel_ : fill));
}

SamplePlan plan_samples(const Page& page, int orientation, const SamplePlanRequest& request) {
    return SamplePlanner(page, orientation, request).plan();
}

bool can_share_sample_plan(const Page& first, const Page& second) {
    const auto properties_of = [](const Page& page) {
        return std::tie(page.width, page.height, page.format, page.rgb, page.nodata, page.orientation,
                        page.maximum, page.palette, page.has_mask, page.nodata_pixel, page.color_key,
                        page.storage.white_is_zero);
    };
    // CMYK pages never share a plan, because each may have its own ICC profile.
    return !first.format.cmyk && properties_of(first) == properties_of(second);
}

}  // namespace pixweld
