#include "batch/samples/route.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "batch/format_choice.hpp"
#include "batch/nodata_choice.hpp"
#include "batch/samples/gamma.hpp"
#include "batch/samples/inks.hpp"
#include "batch/samples/masks.hpp"
#include "batch/samples/palettes.hpp"
#include "codecs/photo/tags.hpp"
#include "core/formats.hpp"
#include "core/nodata.hpp"
#include "runtime/pipeline_access.hpp"

namespace pixweld {
namespace {

bool is_one_of(Container container, std::initializer_list<Container> containers) {
    return std::ranges::count(containers, container) > 0;
}

/// Whether a container is for numbers, and says nothing of how they look.
bool is_for_numbers(Container container) {
    return is_one_of(container, {Container::npy, Container::text, Container::csv});
}

std::uint32_t maximum_of(const Page& page) {
    return page.format.bits != 0 ? static_cast<std::uint32_t>(highest_code(page.format)) : page.maximum;
}

/// Keeps results within the depth, and valid ones off a nodata value at its top.
PixelStage clipping_stage(const Format& format, double maximum) {
    const double top = stored_nodata(format) == maximum ? maximum - 1 : maximum;
    return numeric_stage(format, format, [=](const double* from, double* to, const PixelRun& run) {
        std::transform(from, from + run.count * format.channels, to,
                       [=](double code) { return code > maximum ? top : code; });
    });
}

/// Decides in the order in which the samples travel. `route_.source` and `route_.target` are always the
/// formats at the inner ends of the stages so far.
class RoutePlanner {
public:
    RoutePlanner(const Page& page, int orientation, const RouteRequest& request)
        : page_(page),
          request_(request),
          options_(request.options),
          findings_(request.findings),
          to_(request.to),
          is_lossy_(to_ == Container::jpeg ||
                    (to_ == Container::tiff && options_.compression == Compression::jpeg)),
          is_map_(request.is_map),
          variant_{orientation},
          nodata_(declared_nodata(page, options_)) {}

    SampleRoute plan() && {
        route_.stored = route_.source = stored_format(page_, options_);
        if (nodata_) route_.stored.nodata = parse_nodata(*nodata_);
        route_.result.rgb = page_.rgb;
        route_.effect = effect_on(route_.source);
        find_mask();
        if (page_.palette) open_palette();
        if (route_.source.cmyk) open_inks();
        append_steps();
        choose_target();
        if (keeps_indices_) close_palette();
        if (inks_) close_inks();
        route_.result.format = route_.closing.empty() ? route_.target : route_.closing.back().to;
        route_.result.storage.white_is_zero = page_.storage.white_is_zero && to_ == Container::tiff &&
                                              !is_lossy_ && route_.target.channels == 1 &&
                                              !is_float(route_.target.type) &&
                                              route_.effect.values <= ValueEffect::keeps &&
                                              route_.gain == 1 && route_.target.type == page_.format.type;
        route_mask();
        route_.pipeline = &pipeline();
        return std::move(route_);
    }

private:
    const Pipeline& pipeline() const { return PipelineAccess::variant(request_.pipeline, variant_); }

    PipelineEffect effect_on(const Format& format) const {
        return effect_of(PipelineAccess::steps(pipeline()), format, page_.size());
    }

    void open_with(PixelStage stage) { route_.source = route_.opening.emplace_back(std::move(stage)).to; }

    void close_first_with(PixelStage stage) {
        route_.target = route_.closing.insert(route_.closing.begin(), std::move(stage))->from;
    }

    void open_as_rgb(PixelStage stage) {
        open_with(std::move(stage));
        route_.effect = effect_on(route_.source);
        route_.effect.values = ValueEffect::remaps;
        route_.converts_colors = route_.result.rgb = true;
        nodata_.reset();
    }

    void find_mask() {
        const bool has_nodata_pixel = std::ssize(page_.nodata_pixel) == page_.format.channels;
        if (!page_.has_mask && !has_nodata_pixel) return;
        if (options_.ignore_nodata) return findings_.drop("mask", Cause::requested);
        if (!request_.holds_mask) findings_.drop("mask of valid pixels", Cause::container);
        if (has_frames(to_)) return;
        is_masked_ = true;
        route_.reads_mask = page_.has_mask;
        if (!page_.has_mask) open_with(mask_matching_stage(route_.source, page_.nodata_pixel));
    }

    bool holds_palette(const Palette& palette, const Format& format) const {
        if (is_lossy_ || color_channels(format) != color_channels(route_.stored) || alpha_index(format) == 0)
            return false;
        if (to_ == Container::png)
            return format.pixel_size() == 1 && palette.size() <= 256 && has_narrow_colors(palette);
        // Of all readers, only those of maps take TIFF's nodata for a transparent entry.
        return to_ == Container::tiff && (is_opaque(palette) || (is_map_ && transparent_index(palette)));
    }

    void open_palette() {
        if (!options_.palette) display_color_ = display_color(*page_.palette);
        keeps_indices_ = display_color_ || options_.palette == PaletteUse::indices;
        if (keeps_indices_) return;

        PixelStage colors =
            palette_stage(route_.source, *with_transparent_entry(page_.palette, route_.stored.nodata));
        const bool chosen =
            options_.palette || options_.type.value_or(page_.format.type) != page_.format.type;
        const PipelineEffect effect = effect_on(colors.to);
        const bool holds =
            holds_palette(*page_.palette, route_.source) || is_one_of(to_, {Container::text, Container::csv});
        const bool could_keep = !chosen && holds && effect.only_moves_pixels();
        keeps_indices_ = could_keep && request_.purpose != Purpose::screen;
        if (keeps_indices_) {
            variant_.only_geometry = true;
            route_.effect = effect;
            return;
        }
        if (!chosen && !could_keep) report_lost_indices(holds, effect);
        open_as_rgb(std::move(colors));
    }

    /// The palette of a map has classes. That of a picture may only save space, which no file tells.
    void report_lost_indices(bool holds, const PipelineEffect& effect) {
        const bool has_classes = is_map_ || nodata_;
        const std::string consequence = fmt::format(
            "the result has RGB colours in place of its {}, as {} keeps them",
            has_classes ? "class codes" : "palette's indices",
            holds ? "the steps do more than copy pixels: resize(filter=nearest) or --palette indices"
                  : "the output cannot hold its palette: --palette indices");
        if (has_classes) return findings_.lose(consequence);
        if (holds && !effect.has_tones && !effect.picks_channels) findings_.warn(consequence);
    }

    bool holds_inks() const {
        return request_.purpose != Purpose::array &&
               (is_for_numbers(to_) || is_one_of(to_, {Container::tiff, Container::jpeg, Container::pam}));
    }

    void open_inks() {
        if (!route_.effect.has_tones && (holds_inks() || route_.effect.picks_channels)) return;
        const Tag* const profile = photo::find_tag(page_, Tag::icc_profile);
        inks_.emplace(profile != nullptr ? profile->string() : "");
        if (inks_->is_damaged())
            findings_.lose("its CMYK profile is damaged, so its colours are converted without it");
        // No value of red, green or blue can stand for the nodata of an ink.
        if (const std::optional<double> nodata = route_.stored.nodata; nodata && !is_masked_) {
            is_masked_ = request_.holds_mask;
            if (!is_masked_) findings_.drop("nodata", Cause::container);
            open_with(mask_matching_stage(route_.source, std::vector(page_.format.channels, *nodata)));
        }
        open_as_rgb(inks_->to_rgb(route_.source));
    }

    /// Adds the steps that make the result look right in a format that cannot say how it should look.
    void append_steps() {
        const bool is_picture = !is_for_numbers(to_) && to_ != Container::tiff;
        const bool drops_alpha = is_one_of(to_, {Container::jpeg, Container::pnm, Container::y4m});
        if (!display_color_ && !drops_alpha) return;
        Format result = pipeline().output_format(route_.source);
        result.type = options_.type.value_or(result.type);
        std::vector<std::string> steps;
        if (display_color_ && (is_picture || is_lossy_) && color_channels(result) == 1 &&
            !holds_palette(*page_.palette, result)) {
            keeps_indices_ = false;
            const Color& color = *display_color_;
            if (color != Color{1, 1, 1})
                steps.push_back(
                    fmt::format("color_matrix([[{}], [{}], [{}]])", color[0], color[1], color[2]));
        }
        // Many viewers take every JPEG and every video for sRGB.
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
                        "--background colour",
                        name_of(to_)));
    }

    /// Whether the numbers of an odd depth stay as they are, with the same one for white.
    bool keeps_codes(std::uint32_t maximum) const {
        if (maximum == 0 || options_.type || is_lossy_ || has_frames(to_)) return false;
        // Below 8 bits, they are shades of grey unless the file is a map or states a maximum of its own.
        const bool are_counts = maximum > 255 || is_map_ || options_.keep_values || keeps_indices_ ||
                                (maximum > 1 && is_one_of(request_.from, {Container::pnm, Container::pam}));
        if (is_for_numbers(to_)) return are_counts;
        const bool fits_png = route_.target.channels == 1 && (maximum == 1 || maximum == 3 || maximum == 15);
        return (are_counts || route_.effect.values == ValueEffect::copies) &&
               (to_ != Container::png || fits_png || keeps_indices_);
    }

    void choose_target() {
        Format& source = route_.source;
        Format& target = route_.target;
        target = target_format(pipeline(), source, request_.from, to_, options_, findings_);
        const std::uint32_t maximum = page_.palette && !keeps_indices_ ? 0 : maximum_of(page_);
        if (keeps_codes(maximum)) {
            target.bits = source.bits;
            target.white = source.white;
            route_.result.maximum = maximum;
        } else if (keeps_indices_ && !display_color_ && !has_frames(to_)) {
            target.white = white_of(target) == white_of(source) ? 0 : white_of(source);
        }
        route_.gain = white_of(target) / white_of(source);
        if (is_map_ && maximum != 0 && route_.gain != 1 && !options_.type) {
            findings_.lose(
                fmt::format("its codes are scaled, so that {} becomes {}: --keep-values keeps them", maximum,
                            white_of(target)));
        }
        // Shades of grey keep their meaning as they are stretched, and so does the one that is nodata.
        const bool stretches = maximum != 0 && maximum < 255 && !options_.type;
        // A value past the maximum marks no sample, but would mark some of the stretched ones.
        if (maximum != 0 && route_.gain != 1 && route_.stored.nodata > maximum) nodata_.reset();
        route_.result.nodata =
            choose_nodata(nodata_, stretches ? route_.gain : 1, source, target, options_, findings_);
        // The steps clip to `bits` themselves, but know no other maximum.
        if (route_.result.maximum != 0 && route_.effect.values != ValueEffect::copies &&
            (target.bits == 0 || is_masked_))
            close_first_with(clipping_stage(target, maximum));
    }

    void close_palette() {
        Page& result = route_.result;
        const Format& target = route_.target;
        const bool has_other_type = target.type != page_.format.type;
        result.palette = page_.palette;
        if (display_color_ && has_other_type &&
            (target.type == SampleType::u8 || target.type == SampleType::u16))
            result.palette = display_table(*display_color_, target.type);
        if ((has_other_type && result.palette == page_.palette) || !holds_palette(*result.palette, target)) {
            result.palette.reset();
            if (display_color_ == Color{1, 1, 1}) return;
            const bool is_asked = has_other_type || color_channels(target) != 1;
            return findings_.drop(display_color_ ? "display table" : "palette",
                                  is_asked ? Cause::requested : Cause::container);
        }
        // PNG has a transparent entry where TIFF has nodata.
        if (to_ == Container::png) {
            result.palette = with_transparent_entry(result.palette, target.nodata);
            if (!is_opaque(*result.palette) && target.nodata) result.nodata.reset();
        } else if (const auto index = transparent_index(*result.palette); index && !result.nodata) {
            result.nodata = std::to_string(*index);
        }
    }

    void close_inks() {
        const bool has_same_colors =
            color_channels(route_.target) == color_channels(route_.source) && route_.effect.keeps_encoding;
        route_.leaves_inks = !has_same_colors || !holds_inks() || !inks_->can_separate();
        if (!route_.leaves_inks) {
            route_.closing.push_back(inks_->to_inks(route_.target));
            route_.result.rgb = false;
            findings_.lose(
                "its inks are separated anew, as these steps work on RGB: pure black and overprints may "
                "change");
        } else if (has_same_colors && holds_inks()) {
            findings_.lose("the result is sRGB, as its CMYK profile has no tables that make inks");
        } else if (has_same_colors && request_.purpose != Purpose::array) {
            findings_.lose(fmt::format("the result is RGB, made {} a colour profile, as {} cannot hold CMYK",
                                       inks_->has_profile() ? "through" : "without", name_of(to_)));
        }
    }

    void route_mask() {
        Page& result = route_.result;
        if (has_frames(request_.from)) return;
        if (!is_masked_) {
            // Lossy compression moves samples off the nodata value, and onto it.
            result.has_mask = is_lossy_ && request_.holds_mask && stored_nodata(result.format);
            if (result.has_mask)
                route_.closing.push_back(mask_matching_stage(
                    result.format, std::vector(result.format.channels, *result.format.nodata)));
            return;
        }
        const bool only_moves = route_.effect.only_moves_pixels() && route_.source == route_.target;
        const bool keeps_pixel =
            !page_.nodata_pixel.empty() && !route_.converts_colors && !route_.effect.picks_channels &&
            result.format.channels == page_.format.channels &&
            std::ranges::all_of(page_.nodata_pixel,
                                [&](double value) { return as_sample(value, result.format).has_value(); });
        if (keeps_pixel) result.nodata_pixel = page_.nodata_pixel;
        result.has_mask = request_.holds_mask && (page_.has_mask || !only_moves || !keeps_pixel ||
                                                  is_lossy_ || to_ == Container::tiff);

        if (only_moves && request_.purpose != Purpose::screen && route_.source.channels < max_channels) {
            route_.reads_mask = route_.reads_mask && result.has_mask;
            if (!result.has_mask) return route_.opening.clear();
            variant_.only_geometry = true;
            open_with(mask_joining_stage(route_.source));
            return close_first_with(mask_splitting_stage(route_.target));
        }
        std::vector fill(route_.target.channels, stored_nodata(route_.target).value_or(0));
        if (const int alpha = alpha_index(route_.target); alpha >= 0) fill[alpha] = 0;
        open_with(mask_widening_stage(route_.source));
        close_first_with(
            mask_narrowing_stage(route_.source, route_.target, keeps_pixel ? page_.nodata_pixel : fill));
    }

    const Page& page_;
    const RouteRequest& request_;
    const FileOptions& options_;
    Findings& findings_;
    const Container to_;
    const bool is_lossy_;
    const bool is_map_;
    PipelineVariant variant_;
    std::optional<std::string> nodata_;  ///< Of the samples that the steps see.
    bool is_masked_ = false;
    bool keeps_indices_ = false;
    std::optional<Color> display_color_;
    std::optional<InkModel> inks_;  ///< Set if the steps see them as RGB.
    SampleRoute route_;
};

}  // namespace

SampleRoute route_of(const Page& page, int orientation, const RouteRequest& request) {
    return RoutePlanner(page, orientation, request).plan();
}

bool have_same_route(const Page& first, const Page& second) {
    const auto facts_of = [](const Page& page) {
        return std::tie(page.width, page.height, page.format, page.rgb, page.nodata, page.orientation,
                        page.maximum, page.palette, page.has_mask, page.nodata_pixel,
                        page.storage.white_is_zero);
    };
    // Each page may have a profile of its own.
    return !first.format.cmyk && facts_of(first) == facts_of(second);
}

}  // namespace pixweld
