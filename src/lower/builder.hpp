// What a step lowers itself with: the image so far, and methods that append primitives to it.
//
// Steps give their numbers with white at 1. The builder turns them into code values and applies the rules
// for alpha, nodata and inks, so that no step needs to know any of them. Its methods throw a UsageError where
// the image does not suit the step.
#pragma once

#include <array>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/plan.hpp"
#include "pixweld/device/values/numbers.hpp"
#include "pixweld/format.hpp"

namespace pixweld {

/// One number for all colour channels, or one for each.
using PerChannel = std::vector<double>;

using values::narrow;

/// What a filter finds beyond the image.
struct BorderSpec {
    Border border;
    double fill;
};

/// Three channels of the input, in the graph's order.
using ColorTriple = std::array<int, 3>;

class Builder {
public:
    /// The `joined` channels are nodata only where all three are: see `colors_to_join`.
    Builder(const Format& input, TwoPassResizes two_pass_resizes, std::optional<ColorTriple> joined = {});

    /// The input's stored number that means 1.
    double white() const { return white_; }

    /// The primitives so far.
    const Graph& graph() const { return graph_; }

    int color_channels() const { return channels_ - (alpha_ == Alpha::none ? 0 : 1); }

    /// Applies `Function` to the colour channels, with one entry for each of its constants.
    template <class Function>
    void tone(const std::vector<PerChannel>& constants) {
        add_tone(tone_function<Function>, constants);
    }

    /// The same for a device::Curve, given the constants of its shape.
    template <class Function>
    void curve(std::span<const double> shape) {
        std::vector<PerChannel> constants = {{1}, {1}};
        for (const double constant : shape) constants.push_back({constant});
        tone<Function>(constants);
    }

    /// Replaces as many leading channels as a row has weights by one channel for each row.
    void mix(const std::vector<std::vector<double>>& rows, const PerChannel& offsets);

    /// Keeps the given channels, numbered as the user sees them.
    void pick(const std::vector<int>& picks);

    /// Composites the image on a colour, and removes alpha. Grey becomes RGB unless the colour is a grey.
    /// With `clips`, samples are first brought within black and white, as an output of integers has them.
    void flatten(const std::array<double, 3>& background, bool clips);

    /// Applies a dense kernel or a stencil to the colour channels. Sets its count and its border.
    void filter(Stencil stencil, const BorderSpec& surround);

    /// The same for a rank filter, which takes alpha too.
    void rank(Stencil stencil, const BorderSpec& surround);

    /// Weighted sums down the columns and then along the rows, times `gain`, which together make a mean.
    /// Alpha is filtered too, and colour is weighed by it.
    void blur(const std::vector<double>& column, const std::vector<double>& row, double gain,
              const BorderSpec& surround);

    /// Moves the colour channels away from their blur with `weights` on both axes.
    void unsharp(const std::vector<double>& weights, double amount, const BorderSpec& surround);

    void bilateral(int radius, double sigma_space, double sigma_color, const BorderSpec& surround);

    /// Unless it copies, alpha is filtered too, and colour is weighed by it.
    void resample(const Resample& resample);

    // The matrix and the range of `yuv` on the first three channels, coded as for 8 bits.
    void to_yuv(const Yuv& yuv);
    void to_rgb(const Yuv& yuv);

    void require_one_per_color(std::size_t count, std::string_view what) const;

    /// The format that holds the image so far without a conversion.
    Format natural_format() const;

    /// Set if a step has taken samples of 8-bit RGB for valid that the steps before it passed over as nodata.
    /// The steps must then be lowered again, with these channels joined from the start. An output of YUV
    /// mixes the result as such a step would.
    std::optional<ColorTriple> colors_to_join(bool mixes_result) const;

    /// Converts to the format that the result is `stored` in, and plans the graph.
    Plan finish(const Format& stored) &&;

private:
    void append(Primitive primitive, int channels);
    void add_tone(const ToneFunction& function, const std::vector<PerChannel>& constants);
    void select(std::vector<int> picks);
    void scale(int count, double gain, AlphaMode alpha_mode = AlphaMode::none);
    void add_lines(const std::vector<double>& column, const std::vector<double>& row, int count,
                   BorderSpec surround, double last_fill);
    void add_area(Stencil stencil, int count, const BorderSpec& surround);
    /// Whether a rank filter with this border can work on the samples as they are stored.
    bool ranks_stored(const BorderSpec& surround) const;

    /// Comes before anything that computes. Until then samples are as stored, so that a copy stays exact.
    void begin_arithmetic();
    /// Arithmetic rounds a wide type anyway, so the ranks before it can take the faster floats.
    void leave_exact_ranks();
    void invert_inks();
    void fit_inks(const Format& output);

    // These leave nodata as it is. They and the rest of this group are in builder_nodata.cpp.
    void apply(Tone tone);
    void apply(Matrix matrix, bool by_pixel = false);

    /// Neighbouring channels that have the same beyond the image.
    struct Run {
        int count;
        double fill;
    };
    /// Has `average` take weighted sums of the given runs of channels, and makes means of the valid samples
    /// of them. The originals follow those runs, and stand in where the valid weights are below `least`.
    void average_valid(double fill, float least, const std::function<void(std::span<const Run>)>& average);

    /// Has `filter` act on each of `runs`, where it is told how many of the first channels to take and their
    /// fill.
    void filter_runs(std::span<const Run> runs, Border border, const std::function<void(Run)>& filter);

    /// Puts two copies before the first `count` channels: one that has `for_nodata` and 1 - `for_nodata` for
    /// valid samples, and then one of the samples with 0 for nodata.
    void split_nodata(int count, float for_nodata);

    /// Whether steps that mix channels take the first three for nodata only where all of them are, as in
    /// 8-bit RGB with or without infrared.
    bool has_pixel_nodata() const;
    /// The same for a step that is about to mix them, which is noted for `colors_to_join`.
    bool begin_mixing();
    void join_input_colors(const ColorTriple& colors);
    /// Gives the three colours back their stored nodata, and puts `flags` channels after them that have the
    /// mark where all three had it.
    void unmark_colors(int flags);
    /// Leaves the mark only in pixels whose three colours all have it.
    void join_color_nodata();

    /// Puts a channel for each row after the matrix's columns, which has the mark where the row uses nodata.
    void flag_rows(const Matrix& matrix);

    void mark_nodata();
    void store_nodata(const Format& output, bool mixes_by_pixel);
    /// Without `others`, valid samples stay as they are.
    void replace_nodata(int count, float by, std::optional<float> others = std::nullopt);
    void keep_nodata(int count);
    void add_plain_alpha();
    /// Selects runs of channels, each given by its first and its length, and then all from `rest` on.
    void arrange(std::initializer_list<std::array<int, 2>> runs, int rest);

    /// For each channel as the user numbers them, where the graph has it.
    std::vector<int> visible_order() const;

    void fit_channels(const Format& output);
    void fit_alpha(const Format& output);
    void fit_type(const Format& output);

    void read_yuv();
    void write_yuv(const Format& output);
    bool only_repacks(const Format& output) const;

    Format input_;
    double white_;
    int channels_;
    Alpha alpha_;
    int visible_alpha_;         ///< The number that the user knows alpha by.
    bool alpha_moved_ = false;  ///< The user has put alpha among the colours, and means that order.
    bool cmyk_;                 ///< The first four channels are still those of the inks.
    bool computes_ = false;
    bool marked_ = false;  ///< Nodata is device::nodata_mark.
    /// For each channel, the input's from which it comes unmixed, or else one of these.
    std::vector<int> origins_;
    static constexpr int joined_origin = -1, mixed_origin = -2;
    std::optional<ColorTriple> colors_to_join_;
    Graph graph_;
    std::size_t ingest_nodes_ = 0;  ///< Those that come before the first step.
    TwoPassResizes two_pass_resizes_;
    std::size_t reshapes_ = 0;  ///< That the steps have asked for.
    Effects effects_;
};

}  // namespace pixweld
