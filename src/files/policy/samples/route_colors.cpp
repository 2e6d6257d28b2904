// The SamplePlanner's methods that deal with appearance: palettes, CMYK, polarity (white-is-zero),
// transparency and gamma.
#include <fmt/format.h>

#include <utility>

#include "codecs/photo/tags.hpp"
#include "core/formats.hpp"
#include "core/nodata.hpp"
#include "files/policy/samples/gamma.hpp"
#include "files/policy/samples/masks.hpp"
#include "files/policy/samples/picture_stages.hpp"
#include "files/policy/samples/route_planner.hpp"
#include "steps/lowering.hpp"

namespace pixweld {

void RoutePlanner::open_as_rgb(PixelStage stage) {
    open_with(std::move(stage));
    route_.effect = effect_on(route_.source);
    route_.effect.values = ValueEffect::remaps;
    route_.converts_colors = route_.result.rgb = true;
    nodata_.reset();
    if (page_.palette) maximum_ = 0;
}

void RoutePlanner::open_color_key() {
    const std::vector<double>& key = page_.color_key;
    if (is_map_ || page_.nodata) {
        if (key.size() > 1) nodata_pixel_ = key;
        if (key.size() > 1 || nodata_ || options_.ignore_nodata) return;
        nodata_ = fmt::to_string(key[0]);
        route_.stored.nodata = key[0];
        return;
    }
    PixelStage with_alpha = color_key_stage(route_.source, key);
    route_.effect = effect_on(with_alpha.to);
    variant_.only_geometry = to_ == Container::png && request_.purpose == Purpose::file && !changes_type() &&
                             route_.effect.only_moves_pixels();
    if (variant_.only_geometry) return;
    open_with(std::move(with_alpha));
    if (std::exchange(maximum_, 0) != 0) route_.effect.values = ValueEffect::remaps;
}

void RoutePlanner::close_color_key() {
    const Format& result = route_.result.format;
    if (to_ != Container::png || result.alpha != Alpha::none || (options_.ignore_nodata && is_map_)) return;
    if (result.channels == 1 && stored_nodata(result)) {
        route_.result.color_key = {*result.nodata};
    } else if (route_.effect.only_moves_pixels() && route_.gain == 1) {
        route_.result.color_key = page_.color_key;
    }
}

void RoutePlanner::open_polarity() {
    const PipelineEffect& effect = route_.effect;
    const bool holds =
        to_ == Container::tiff ? !is_lossy_ : is_for_numbers(to_) && (is_map_ || options_.keep_values);
    route_.result.storage.white_is_zero = holds && request_.purpose != Purpose::screen &&
                                          effect.values <= ValueEffect::keeps && !effect.picks_channels &&
                                          !effect.has_tones && (!changes_type() || options_.keep_values);
    if (route_.result.storage.white_is_zero && effect.values == ValueEffect::copies) return;
    is_inverted_ = true;
    Format stored = route_.source;
    stored.nodata = route_.stored.nodata;
    // Inverted f16 samples need f32, because 1 - x has more digits than f16 holds.
    open_with(inversion_stage(stored, stored.type == SampleType::f16 ? SampleType::f32 : stored.type,
                              inverted_nodata(stored)));
    if (route_.source.nodata) nodata_ = fmt::to_string(*route_.source.nodata);
}

void RoutePlanner::close_polarity() {
    Page& result = route_.result;
    result.storage.white_is_zero &= route_.gain == 1;
    if (is_map_ && !result.storage.white_is_zero && route_.effect.values <= ValueEffect::keeps &&
        !changes_type() && request_.purpose != Purpose::screen)
        findings_.lose("its values are inverted, as white is zero in it and black is in the result");
    if (!is_inverted_ || !result.storage.white_is_zero) return;
    Format stored = route_.target;
    if (stored.nodata) {
        stored.nodata = options_.out_nodata ? options_.out_nodata : route_.stored.nodata;
        result.nodata = fmt::to_string(stored.nodata.value());
        route_.target.nodata = inverted_nodata(stored);
    }
    route_.closing.push_back(inversion_stage(route_.target, stored.type, stored.nodata));
}

bool RoutePlanner::holds_palette(const Palette& palette, const Format& format) const {
    if (is_lossy_ || color_channels(format) != color_channels(route_.stored) || alpha_index(format) == 0)
        return false;
    if (to_ == Container::png)
        return format.pixel_size() == 1 && palette.size() <= 256 && has_narrow_colors(palette);
    // TIFF can express a transparent palette entry only as nodata, which only GIS software understands.
    return to_ == Container::tiff && (is_opaque(palette) || (is_map_ && transparent_index(palette)));
}

void RoutePlanner::open_palette() {
    if (!options_.palette) display_color_ = display_color(*page_.palette);
    keeps_indices_ = display_color_ || options_.palette == PaletteUse::indices;
    if (keeps_indices_) return;

    PixelStage colors =
        palette_stage(route_.source, *with_transparent_entry(page_.palette, route_.stored.nodata));
    const bool rescales =
        options_.type.value_or(page_.format.type) != page_.format.type && !options_.keep_values;
    const PipelineEffect effect = effect_on(colors.to);
    const bool holds =
        holds_palette(*page_.palette, route_.source) || is_one_of(to_, {Container::text, Container::csv});
    const bool could_keep = !options_.palette && !rescales && holds && effect.only_moves_pixels();
    keeps_indices_ = could_keep && request_.purpose != Purpose::screen;
    if (keeps_indices_) {
        variant_.only_geometry = true;
        route_.effect = effect;
        return;
    }
    if (!options_.palette && !could_keep) report_lost_indices(holds && !rescales, effect);
    open_as_rgb(std::move(colors));
}

void RoutePlanner::report_lost_indices(bool holds, const PipelineEffect& effect) {
    const bool has_classes = is_map_ || nodata_;
    const std::string consequence = fmt::format(
        "the result has RGB colours in place of its {}, as {} keeps them",
        has_classes ? "class codes" : "palette's indices",
        holds ? "the steps do more than copy pixels: resize(filter=nearest) or `--palette indices`"
              : "the output cannot hold its palette: `--palette indices`");
    if (has_classes) return findings_.lose(consequence);
    const bool may_hold = is_one_of(to_, {Container::tiff, Container::png}) && !options_.type && !is_lossy_;
    if (may_hold && !effect.has_tones && !effect.picks_channels) findings_.warn(consequence);
}

bool RoutePlanner::holds_inks() const {
    return request_.purpose != Purpose::array &&
           (is_for_numbers(to_) || is_one_of(to_, {Container::tiff, Container::jpeg, Container::pam}));
}

void RoutePlanner::open_inks() {
    // A background colour is RGB, and only the profile can convert it to CMYK.
    const bool needs_rgb = route_.effect.has_tones || (options_.background && to_ == Container::jpeg &&
                                                       route_.source.alpha != Alpha::none);
    if (!needs_rgb && (holds_inks() || route_.effect.picks_channels)) {
        // A tone step that changes nothing may still have three per-channel values, which would not suit four
        // channels, so it is left out.
        variant_.only_geometry = route_.effect.only_moves_pixels();
        return;
    }
    const Tag* const profile = photo::find_tag(page_, Tag::icc_profile);
    inks_.emplace(profile != nullptr ? profile->string() : "");
    if (inks_->is_damaged())
        findings_.lose("its CMYK profile is damaged, so its colours are converted without it");
    // No RGB value can represent a CMYK nodata value, so nodata becomes a mask.
    if (const std::optional<double> nodata = route_.stored.nodata; nodata && !is_masked_) {
        is_masked_ = request_.holds_mask;
        if (!is_masked_) findings_.drop("nodata", Cause::container);
        open_with(mask_matching_stage(route_.source, std::vector(page_.format.channels, *nodata)));
    }
    open_as_rgb(inks_->to_rgb(route_.source));
}

void RoutePlanner::append_steps() {
    const bool is_picture = !is_for_numbers(to_) && to_ != Container::tiff;
    const bool drops_alpha = is_one_of(to_, {Container::jpeg, Container::pnm, Container::y4m});
    if (!display_color_ && !drops_alpha) return;
    Format result = PipelineAccess::natural_format(pipeline(), route_.source);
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
    route_.applies_gamma = gamma && (to_ == Container::jpeg || to_ == Container::y4m) &&
                           route_.effect.keeps_encoding && !options_.keep_values;
    if (route_.applies_gamma) steps.push_back(fmt::format("gamma({}) | transfer(linear, srgb)", *gamma));
    variant_.appended = fmt::format("{}", fmt::join(steps, " | "));
    if (!steps.empty()) route_.effect.values = ValueEffect::remaps;

    if (!drops_alpha || result.alpha == Alpha::none) return;
    variant_.background = options_.background.value_or(Color{1, 1, 1});
    variant_.clips = !is_float(result.type) && !options_.keep_values;
    route_.effect.values = std::max(route_.effect.values, ValueEffect::keeps);
    findings_.lose(
        fmt::format("the result has no transparency, as {} cannot hold it: it is composited on the "
                    "`--background` colour",
                    name_of(to_)));
}

void RoutePlanner::close_palette() {
    Page& result = route_.result;
    const Format& target = route_.target;
    const bool has_other_type = target.type != page_.format.type;
    result.palette = page_.palette;
    if (display_color_ && has_other_type && (target.type == SampleType::u8 || target.type == SampleType::u16))
        result.palette = display_table(*display_color_, target.type);
    const bool has_indices =
        target.type == SampleType::u8 || (target.type == SampleType::u16 && to_ == Container::tiff);
    if ((has_other_type && result.palette == page_.palette && !(has_indices && route_.gain == 1)) ||
        !holds_palette(*result.palette, target)) {
        result.palette.reset();
        if (display_color_ == Color{1, 1, 1}) return;
        const bool is_asked = has_other_type || color_channels(target) != 1;
        return findings_.drop(display_color_ ? "display table" : "palette",
                              is_asked ? Cause::requested : Cause::container);
    }
    // PNG uses a transparent palette entry where TIFF uses nodata.
    if (to_ == Container::png) {
        result.palette = with_transparent_entry(result.palette, target.nodata);
        if (!is_opaque(*result.palette) && target.nodata) result.nodata.reset();
    } else if (const auto index = transparent_index(*result.palette); index && !result.nodata) {
        result.nodata = std::to_string(*index);
    }
}

void RoutePlanner::close_inks() {
    const bool has_same_colors =
        color_channels(route_.target) == color_channels(route_.source) && route_.effect.keeps_encoding;
    const bool is_unbounded =
        is_float(route_.target.type) && result_type_of(PipelineAccess::steps(pipeline()));
    route_.leaves_inks = !has_same_colors || is_unbounded || !holds_inks() || !inks_->can_separate();
    if (!route_.leaves_inks) {
        route_.closing.push_back(inks_->to_inks(route_.target));
        route_.result.rgb = false;
        findings_.lose(
            "its inks are separated anew, as these steps work on RGB: pure black and overprints may "
            "change");
    } else if (has_same_colors && holds_inks() && is_unbounded) {
        findings_.lose("the result is RGB, as inks cannot hold values beyond black and white");
    } else if (has_same_colors && holds_inks()) {
        findings_.lose("the result is sRGB, as its CMYK profile has no tables that make inks");
    } else if (has_same_colors && request_.purpose != Purpose::array) {
        findings_.lose(fmt::format("the result is RGB, made {} a colour profile, as {} cannot hold CMYK",
                                   inks_->has_profile() ? "through" : "without", name_of(to_)));
    }
}

}  // namespace pixweld
