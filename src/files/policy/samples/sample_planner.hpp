// Builds the SamplePlan of one page, making its decisions in the order in which the samples are converted.
// Callers outside this folder use `plan_samples`.
//
// Throughout, `sample_plan_.source` is the format after the input converters added so far, and
// `sample_plan_.target` is the format before the output converters added so far.
#pragma once

#include <algorithm>

#include "files/policy/samples/cmyk.hpp"
#include "files/policy/samples/palettes.hpp"
#include "files/policy/samples/sample_plan.hpp"
#include "runtime/pipeline_access.hpp"

namespace pixweld {

class SamplePlanner {
public:
    SamplePlanner(const Page& page, int orientation, const SamplePlanRequest& request);

    SamplePlan plan() &&;

private:
    static bool is_one_of(Container container, std::initializer_list<Container> containers) {
        return std::ranges::count(containers, container) > 0;
    }

    /// Whether a container stores bare numbers, with no information on how to display them.
    static bool holds_bare_numbers(Container container) {
        return is_one_of(container, {Container::npy, Container::text, Container::csv});
    }

    const Pipeline& pipeline() const;
    PipelineEffect effect_on(const Format& format) const;
    void append_input_converter(PixelConverter converter);
    void prepend_output_converter(PixelConverter converter);
    /// Whether `--type` changes the sample type, or widens an unusual bit depth to the full type.
    bool changes_type() const;
    /// Sets `is_masked_` if the page has a mask or a nodata pixel, and the options and the output let it
    /// apply.
    void find_mask();
    /// Whether samples of an unusual bit depth keep their stored values and their maximum, instead of being
    /// rescaled.
    bool keeps_stored_values() const;
    /// Chooses the pipeline's output format, with its white, its gain and its nodata value.
    void choose_target();
    /// Sets SamplePlan::unclipped.
    void find_unclipped();
    /// Decides whether the output has a mask, and how a mask passes through the pipeline. See masks.hpp.
    void plan_mask();

    // The remaining methods deal with appearance, and are defined in sample_planner_colors.cpp.
    void convert_input_to_rgb(PixelConverter converter);
    /// In a georeferenced image, PNG's transparent colour is treated as nodata, as GDAL does. In any other it
    /// becomes alpha.
    void plan_input_color_key();
    void plan_output_color_key();
    /// Inverts white-is-zero samples so that the steps see black as zero, unless the steps only copy samples.
    void plan_input_polarity();
    void plan_output_polarity();
    /// Whether the output can store `palette` with indices in `format`.
    bool holds_palette(const Palette& palette, const Format& format) const;
    /// Decides whether the steps work on the palette's indices or on its colours.
    void plan_input_palette();
    /// In a georeferenced image, losing the indices loses the classes. In any other the palette may only be a
    /// way to save space, which the file does not reveal. `holds` says whether the output could hold the
    /// palette.
    void report_lost_indices(bool holds, const PipelineEffect& effect);
    bool holds_cmyk() const;
    void plan_input_cmyk();
    /// Appends the steps that make the result look right in a format that cannot record a display table, a
    /// gamma or alpha.
    void append_steps();
    void plan_output_palette();
    void plan_output_cmyk();

    const Page& page_;
    const SamplePlanRequest& request_;
    const FileOptions& options_;
    Findings& findings_;
    const Container to_;
    const bool is_lossy_;  ///< The output has JPEG compression.
    const bool is_georeferenced_;
    PipelineVariant variant_;            ///< How the user's pipeline is adapted to this page.
    std::optional<std::string> nodata_;  ///< The nodata value of the samples that the steps see.
    std::vector<double> nodata_pixel_;
    std::uint32_t maximum_;  ///< `Page::maximum` for the samples that the steps see.
    bool is_masked_ = false;
    bool is_inverted_ = false;            ///< The input converters invert the samples, so that zero is black.
    bool keeps_indices_ = false;          ///< The steps work on a palette's indices.
    std::optional<Color> display_color_;  ///< Set if the palette is a display table.
    std::optional<CmykModel> cmyk_model_;  ///< Set if CMYK is converted to RGB for the steps.
    SamplePlan sample_plan_;
};

}  // namespace pixweld
