// Works out one page's route, deciding in the order in which the samples travel.
//
// `route_.source` and `route_.target` are always the formats at the inner ends of the stages so far.
#pragma once

#include <algorithm>

#include "files/policy/samples/inks.hpp"
#include "files/policy/samples/palettes.hpp"
#include "files/policy/samples/route.hpp"
#include "runtime/pipeline_access.hpp"

namespace pixweld {

class RoutePlanner {
public:
    RoutePlanner(const Page& page, int orientation, const RouteRequest& request);

    SampleRoute plan() &&;

private:
    static bool is_one_of(Container container, std::initializer_list<Container> containers) {
        return std::ranges::count(containers, container) > 0;
    }

    /// Whether a container is for numbers, and says nothing of how they look.
    static bool is_for_numbers(Container container) {
        return is_one_of(container, {Container::npy, Container::text, Container::csv});
    }

    const Pipeline& pipeline() const;
    PipelineEffect effect_on(const Format& format) const;
    void open_with(PixelStage stage);
    void close_first_with(PixelStage stage);
    bool changes_type() const;
    void find_mask();
    /// Whether the numbers of an odd depth stay as they are, with the same one for white.
    bool keeps_codes() const;
    void choose_target();
    void find_unclipped();
    void route_mask();

    // These are about what the samples look like, and are in route_colors.cpp.
    void open_as_rgb(PixelStage stage);
    /// In a map the transparent colour is nodata, as GDAL has it. In a picture it is alpha.
    void open_color_key();
    void close_color_key();
    /// Steps see black as zero, unless they only move the samples.
    void open_polarity();
    void close_polarity();
    bool holds_palette(const Palette& palette, const Format& format) const;
    void open_palette();
    /// The palette of a map has classes. That of a picture may only save space, which no file tells.
    void report_lost_indices(bool holds, const PipelineEffect& effect);
    bool holds_inks() const;
    void open_inks();
    /// Adds the steps that make the result look right in a format that cannot say how it should look.
    void append_steps();
    void close_palette();
    void close_inks();

    const Page& page_;
    const RouteRequest& request_;
    const FileOptions& options_;
    Findings& findings_;
    const Container to_;
    const bool is_lossy_;
    const bool is_map_;
    PipelineVariant variant_;
    std::optional<std::string> nodata_;  ///< Of the samples that the steps see.
    std::vector<double> nodata_pixel_;
    std::uint32_t maximum_;  ///< Of the samples that the steps see: see Page.
    bool is_masked_ = false;
    bool is_inverted_ = false;  ///< The opening stages make black of zero.
    bool keeps_indices_ = false;
    std::optional<Color> display_color_;
    std::optional<InkModel> inks_;  ///< Set if the steps see them as RGB.
    SampleRoute route_;
};

}  // namespace pixweld
