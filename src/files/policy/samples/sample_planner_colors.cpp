// The SamplePlanner's methods that deal with appearance: palettes, CMYK, polarity (white-is-zero),
// transparency and gamma.
#include <fmt/format.h>

#include <utility>

#include "codecs/photo/tags.hpp"
#include "core/formats.hpp"
#include "core/nodata.hpp"
#include "files/policy/samples/gamma.hpp"
#include "files/policy/samples/masks.hpp"
#include "files/policy/samples/picture_converters.hpp"
#include "files/policy/samples/sample_planner.hpp"
#include "steps/lowering.hpp"

namespace pixweld {

void SamplePlanner::convert_input_to_rgb(PixelConverter converter) {
    append_input_converter(std::move(converter));
    sample_plan_.effect = effect_on(sample_plan_.source);
    sample_plan_.effect.values = ValueEffect::remaps;
    sample_plan_.converts_colors = sample_plan_.result.rgb = true;
    nodata_.reset();
    if (page_.palette) maximum_ = 0;
}

void SamplePlanner::plan_input_color_key() {
    const std::vector<double>& key = page_.color_key;
    if (is_georeferenced_ || page_.nodata) {
        if (key.size() > 1) nodata_pixel_ = key;
        if (key.size() > 1 || nodata_ || options_.ignore_nodata) return;
        nodata_ = fmt::to_string(key[0]);
        sample_plan_.stored.nodata = key[0];
        return;
    }
    PixelConverter with_alpha = color_key_converter(sample_plan_.source, key);
    sample_plan_.effect = effect_on(with_alpha.to);
    variant_.only_geometry = to_ == Container::png && request_.purpose == Purpose::file && !changes_type() &&
                             sample_plan_.effect.only_moves_pixels();
    if (variant_.only_geometry) return;
    append_input_converter(std::move(with_alpha));
    if (std::exchange(maximum_, 0) != 0) sample_plan_.effect.values = ValueEffect::remaps;
}

void SamplePlanner::plan_output_color_key() {
    const Format& result = sample_plan_.result.format;
    if (to_ != Container::png || result.alpha != Alpha::none || (options_.ignore_nodata && is_georeferenced_))
        return;
    if (result.channels == 1 && stored_nodata(result)) {
        sample_plan_.result.color_key = {*result.nodata};
    } else if (sample_plan_.effect.only_moves_pixels() && sample_plan_.gain == 1) {
        sample_plan_.result.color_key = page_.color_key;
    }
}

void SamplePlanner::plan_input_polarity() {
    const PipelineEffect& effect = sample_plan_.effect;
    const bool holds = to_ == Container::tiff
                           ? !is_lossy_
                           : holds_bare_numbers(to_) && (is_georeferenced_ || options_.keep_values);
    sample_plan_.result.storage.white_is_zero =
        holds && request_.purpose != Purpose::screen && effect.values <= ValueEffect::keeps &&
        !effect.picks_channels && !effect.has_tones && (!changes_type() || options_.keep_values);
    if (sample_plan_.result.storage.white_is_zero && effect.values == ValueEffect::copies) return;
    is_inverted_ = true;
    Format stored = sample_plan_.source;
    stored.nodata = sample_plan_.stored.nodata;
    // Inverted f16 samples need f32, because 1 - x has more digits than f16 holds.
    append_input_converter(inversion_converter(
        stored, stored.type == SampleType::f16 ? SampleType::f32 : stored.type, inverted_nodata(stored)));
    if (sample_plan_.source.nodata) nodata_ = fmt::to_string(*sample_plan_.source.nodata);
}

void SamplePlanner::plan_output_polarity() {
    Page& result = sample_plan_.result;
    result.storage.white_is_zero &= sample_plan_.gain == 1;
    if (is_georeferenced_ && !result.storage.white_is_zero &&
        sample_plan_.effect.values <= ValueEffect::keeps && !changes_type() &&
        request_.purpose != Purpose::screen)
        findings_.lose("its values are inverted, as 0 means white in the input but black in the result");
    if (!is_inverted_ || !result.storage.white_is_zero) return;
    Format stored = sample_plan_.target;
    if (stored.nodata) {
        stored.nodata = options_.out_nodata ? options_.out_nodata : sample_plan_.stored.nodata;
        result.nodata = fmt::to_string(stored.nodata.value());
        sample_plan_.target.nodata = inverted_nodata(stored);
    }
    sample_plan_.output_converters.push_back(
        inversion_converter(sample_plan_.target, stored.type, stored.nodata));
}

bool SamplePlanner::holds_palette(const Palette& palette, const Format& format) const {
    if (is_lossy_ || color_channels(format) != color_channels(sample_plan_.stored) ||
        alpha_index(format) == 0)
        return false;
    if (to_ == Container::png)
        return format.pixel_size() == 1 && palette.size() <= 256 && has_8_bit_colors(palette);
    // TIFF can express a transparent palette entry only as nodata, which only GIS software understands.
    return to_ == Container::tiff &&
           (is_opaque(palette) || (is_georeferenced_ && transparent_index(palette)));
}

void SamplePlanner::plan_input_palette() {
    if (!options_.palette) display_color_ = display_color(*page_.palette);
    keeps_indices_ = display_color_ || options_.palette == PaletteUse::indices;
    if (keeps_indices_) return;

    PixelConverter colors = palette_converter(
        sample_plan_.source, *with_transparent_entry(page_.palette, sample_plan_.stored.nodata));
    const bool rescales =
        options_.type.value_or(page_.format.type) != page_.format.type && !options_.keep_values;
    const PipelineEffect effect = effect_on(colors.to);
    const bool holds = holds_palette(*page_.palette, sample_plan_.source) ||
                       is_one_of(to_, {Container::text, Container::csv});
    const bool could_keep = !options_.palette && !rescales && holds && effect.only_moves_pixels();
    keeps_indices_ = could_keep && request_.purpose != Purpose::screen;
    if (keeps_indices_) {
        variant_.only_geometry = true;
        sample_plan_.effect = effect;
        return;
    }
    if (!options_.palette && !could_keep) report_lost_indices(holds && !rescales, effect);
    convert_input_to_rgb(std::move(colors));
}

void SamplePlanner::report_lost_indices(bool holds, const PipelineEffect& effect) {
    const bool has_classes = is_georeferenced_ || nodata_;
    const std::string consequence = fmt::format(
        "the result has RGB colours in place of its {}, as {} keeps them",
        has_classes ? "class codes" : "palette's indices",
        holds ? "the steps do more than copy pixels: resize(filter=nearest) or `--palette indices`"
              : "the output cannot hold its palette: `--palette indices`");
    if (has_classes) return findings_.lose(consequence);
    const bool may_hold = is_one_of(to_, {Container::tiff, Container::png}) && !options_.type && !is_lossy_;
    if (may_hold && !effect.has_tones && !effect.picks_channels) findings_.warn(consequence);
}

bool SamplePlanner::holds_cmyk() const {
    return request_.purpose != Purpose::array &&
           (holds_bare_numbers(to_) || is_one_of(to_, {Container::tiff, Container::jpeg, Container::pam}));
}

void SamplePlanner::plan_input_cmyk() {
    // A background colour is RGB, and only the profile can convert it to CMYK.
    const bool needs_rgb = sample_plan_.effect.has_tones || (options_.background && to_ == Container::jpeg &&
                                                             sample_plan_.source.alpha != Alpha::none);
    if (!needs_rgb && (holds_cmyk() || sample_plan_.effect.picks_channels)) {
        // A tone step that changes nothing may still have three per-channel values, which would not suit four
        // channels, so it is left out.
        variant_.only_geometry = sample_plan_.effect.only_moves_pixels();
        return;
    }
    const Tag* const profile = photo::find_tag(page_, Tag::icc_profile);
    cmyk_model_.emplace(profile != nullptr ? profile->string() : "");
    if (cmyk_model_->is_damaged())
        findings_.lose("its CMYK profile is damaged, so its colours are converted without it");
    // No RGB value can represent a CMYK nodata value, so nodata becomes a mask.
    if (const std::optional<double> nodata = sample_plan_.stored.nodata; nodata && !is_masked_) {
        is_masked_ = request_.holds_mask;
        if (!is_masked_) findings_.drop("nodata", Cause::container);
        append_input_converter(
            mask_matching_converter(sample_plan_.source, std::vector(page_.format.channels, *nodata)));
    }
    convert_input_to_rgb(cmyk_model_->to_rgb(sample_plan_.source));
}

void SamplePlanner::append_steps() {
    const bool is_picture = !holds_bare_numbers(to_) && to_ != Container::tiff;
    const bool drops_alpha = is_one_of(to_, {Container::jpeg, Container::pnm, Container::y4m});
    if (!display_color_ && !drops_alpha) return;
    Format result = PipelineAccess::natural_format(pipeline(), sample_plan_.source);
    result.type = options_.type.value_or(result.type);
    std::vector<std::string> steps;
    if (display_color_ && (is_picture || is_lossy_) && color_channels(result) == 1 &&
        !holds_palette(*page_.palette, result)) {
        keeps_indices_ = false;
        const Color& color = *display_color_;
        if (color != Color{1, 1, 1})
            steps.push_back(fmt::format("color_matrix([[{}], [{}], [{}]])", color[0], color[1], color[2]));
    }
    // Many viewers treat every JPEG and every video as sRGB.
    const std::optional<double> gamma = unusual_gamma(page_);
    sample_plan_.applies_gamma = gamma && (to_ == Container::jpeg || to_ == Container::y4m) &&
                                 sample_plan_.effect.keeps_encoding && !options_.keep_values;
    if (sample_plan_.applies_gamma)
        steps.push_back(fmt::format("gamma({}) | transfer(linear, srgb)", *gamma));
    variant_.appended = fmt::format("{}", fmt::join(steps, " | "));
    if (!steps.empty()) sample_plan_.effect.values = ValueEffect::remaps;

    if (!drops_alpha || result.alpha == Alpha::none) return;
    variant_.background = options_.background.value_or(Color{1, 1, 1});
    variant_.clips = !is_float(result.type) && !options_.keep_values;
    sample_plan_.effect.values = std::max(sample_plan_.effect.values, ValueEffect::keeps);
    findings_.lose(
        fmt::format("the result has no transparency, as {} cannot hold it: it is composited on the "
                    "`--background` colour",
                    name_of(to_)));
}

void SamplePlanner::plan_output_palette() {
    Page& result = sample_plan_.result;
    const Format& target = sample_plan_.target;
    const bool has_other_type = target.type != page_.format.type;
    result.palette = page_.palette;
    if (display_color_ && has_other_type && (target.type == SampleType::u8 || target.type == SampleType::u16))
        result.palette = display_table(*display_color_, target.type);
    const bool has_indices =
        target.type == SampleType::u8 || (target.type == SampleType::u16 && to_ == Container::tiff);
    if ((has_other_type && result.palette == page_.palette && !(has_indices && sample_plan_.gain == 1)) ||
        !holds_palette(*result.palette, target)) {
        result.palette.reset();
        if (display_color_ == Color{1, 1, 1}) return;
        const bool is_requested = has_other_type || color_channels(target) != 1;
        return findings_.drop(display_color_ ? "display table" : "palette",
                              is_requested ? Cause::requested : Cause::container);
    }
    // PNG uses a transparent palette entry where TIFF uses nodata.
    if (to_ == Container::png) {
        result.palette = with_transparent_entry(result.palette, target.nodata);
        if (!is_opaque(*result.palette) && target.nodata) result.nodata.reset();
    } else if (const auto index = transparent_index(*result.palette); index && !result.nodata) {
        result.nodata = std::to_string(*index);
    }
}

void SamplePlanner::plan_output_cmyk() {
    const bool has_same_colors = color_channels(sample_plan_.target) == color_channels(sample_plan_.source) &&
                                 sample_plan_.effect.keeps_encoding;
    const bool is_unbounded =
        is_float(sample_plan_.target.type) && result_type_of(PipelineAccess::steps(pipeline()));
    sample_plan_.cmyk_becomes_rgb =
        !has_same_colors || is_unbounded || !holds_cmyk() || !cmyk_model_->can_separate();
    if (!sample_plan_.cmyk_becomes_rgb) {
        sample_plan_.output_converters.push_back(cmyk_model_->to_cmyk(sample_plan_.target));
        sample_plan_.result.rgb = false;
        findings_.lose(
            "its CMYK values are recomputed, as these steps work on RGB: pure black and overprints may "
            "change");
    } else if (has_same_colors && holds_cmyk() && is_unbounded) {
        findings_.lose("the result is RGB, as CMYK cannot hold values beyond black and white");
    } else if (has_same_colors && holds_cmyk()) {
        findings_.lose("the result is sRGB, as its colour profile cannot convert back to CMYK");
    } else if (has_same_colors && request_.purpose != Purpose::array) {
        findings_.lose(fmt::format("the result is RGB, made {} a colour profile, as {} cannot hold CMYK",
                                   cmyk_model_->has_profile() ? "through" : "without", name_of(to_)));
    }
}

}  // namespace pixweld
