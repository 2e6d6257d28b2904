// The Builder lowers steps to the graph of primitives. It tracks the image so far, and each method appends
// primitives to it.
//
// Steps give their numbers with white at 1. The builder converts them to code values, and applies the rules
// for alpha, nodata and CMYK, so that no step needs to know those. Its methods throw a UsageError if the
// image does not suit the step.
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

/// What a filter reads beyond the image's edge. `fill` is the level of a constant border.
struct BorderSpec {
    Border border;
    double fill;
};

/// Three channels of the input, in the graph's order.
using ColorTriple = std::array<int, 3>;

class Builder {
public:
    /// The `joined` channels count as nodata only where all three are: see `colors_to_join`.
    Builder(const Format& input, TwoPassResizes two_pass_resizes, std::optional<ColorTriple> joined = {});

    /// The input's stored value of white.
    double white() const { return white_; }

    /// The primitives so far.
    const Graph& graph() const { return graph_; }

    int color_channels() const { return channels_ - (alpha_ == Alpha::none ? 0 : 1); }

    /// Applies `Function` to the colour channels, with one entry for each of its constants.
    template <class Function>
    void tone(const std::vector<PerChannel>& constants) {
        add_tone(tone_function<Function>, constants);
    }

    /// Applies a device::Curve to the colour channels, given the constants of its shape.
    template <class Function>
    void curve(std::span<const double> shape) {
        // A curve's first two constants are the factors to the shape's scale and back.
        std::vector<PerChannel> constants = {{1}, {1}};
        for (const double constant : shape) constants.push_back({constant});
        tone<Function>(constants);
    }

    /// Multiplies the leading channels by a matrix. Each row has a weight for each of them, and makes one
    /// channel of the result.
    void mix(const std::vector<std::vector<double>>& rows, const PerChannel& offsets);

    /// Keeps the given channels, numbered as the user sees them.
    void pick(const std::vector<int>& picks);

    /// Composites the image on a background colour, and removes alpha. A grey image becomes RGB unless the
    /// background is grey too. With `clips`, samples are first clipped to between black and white, as an
    /// integer output would store them.
    void flatten(const std::array<double, 3>& background, bool clips);

    /// Applies a dense kernel or a fixed 3x3 function to the colour channels. It sets the stencil's `count`
    /// and its border.
    void filter(Stencil stencil, const BorderSpec& border);

    /// Applies a rank filter to all channels, alpha included.
    void rank(Stencil stencil, const BorderSpec& border);

    /// A separable weighted mean: the weights `column` vertically, then `row` horizontally, then the factor
    /// `gain`. Alpha is filtered too, and colour is premultiplied by it meanwhile.
    void blur(const std::vector<double>& column, const std::vector<double>& row, double gain,
              const BorderSpec& border);

    /// An unsharp mask on the colour channels. `weights` is the blur's kernel along both axes.
    void unsharp(const std::vector<double>& weights, double amount, const BorderSpec& border);

    /// A bilateral filter on the colour channels. `sigma_color` is a fraction of white.
    void bilateral(int radius, double sigma_space, double sigma_color, const BorderSpec& border);

    /// Resamples all channels. Unless that only copies, colour is premultiplied by alpha meanwhile.
    void resample(const Resample& resample);

    // These convert the first three channels with the matrix and the range of `yuv`, using the levels of
    // 8-bit video.
    void to_yuv(const Yuv& yuv);
    void to_rgb(const Yuv& yuv);

    /// Throws a UsageError that names `what` unless `count` is the number of colour channels.
    void require_one_per_color(std::size_t count, std::string_view what) const;

    /// The format that would hold the image so far without any conversion.
    Format natural_format() const;

    /// In 8-bit RGB, a step that mixes the colours treats a pixel as nodata only if all three are, while
    /// other steps look at each sample alone. If a step of the second kind came before one of the first, they
    /// disagree on some samples, and this returns the three channels. The caller must then lower the steps
    /// again with these channels joined from the start. `mixes_result` says that the output is YUV, which
    /// mixes the colours too.
    std::optional<ColorTriple> colors_to_join(bool mixes_result) const;

    /// Appends the conversion to the format that the result is `stored` in, and makes a plan of the graph.
    Plan finish(const Format& stored) &&;

private:
    /// Adds a node that reads the image so far, and whose result has so many `channels`. It applies no rule
    /// for alpha or nodata.
    void append(Primitive primitive, int channels);
    /// The body of `tone`, which converts the constants to code values.
    void add_tone(const ToneFunction& function, const std::vector<PerChannel>& constants);
    /// Picks channels by their index in the graph. A pick of -1 gives white.
    void select(std::vector<int> picks);
    /// Multiplies the first `count` channels by `gain`.
    void scale(int count, double gain, AlphaMode alpha_mode = AlphaMode::none);
    /// Appends a separable convolution of the first `count` channels. Here the fills are in code values, and
    /// not fractions of white.
    void add_lines(const std::vector<double>& column, const std::vector<double>& row, int count,
                   BorderSpec border, double last_fill);
    /// Appends `stencil` for the first `count` channels. The border's fill is a fraction of white.
    void add_stencil(Stencil stencil, int count, const BorderSpec& border);
    /// Whether a rank filter with this border can work on the stored samples, before nodata is marked.
    bool ranks_stored(const BorderSpec& border) const;

    /// Must be called before any primitive that computes. Until then the samples stay as they are stored, so
    /// that copies are exact.
    void begin_arithmetic();
    /// Turns the exact rank filters so far into ordinary ones. Arithmetic rounds a wide type to float32
    /// anyway, and ranking floats is faster.
    void leave_exact_ranks();
    /// Replaces each of the four inks by 1 - ink, so that steps work on light. A second call undoes it.
    void invert_cmyk();
    /// Converts CMYK to plain RGB if the output has three colours, and warns if the result is no longer CMYK.
    void fit_cmyk(const Format& output);

    // The methods from here to `arrange` are in builder_nodata.cpp. These two append a primitive such that
    // nodata stays nodata. For `by_pixel`, see `has_pixel_nodata`.
    void apply(Tone tone);
    void apply(Matrix matrix, bool by_pixel = false);

    /// Consecutive channels that share the fill of a constant border.
    struct ChannelGroup {
        int count;
        double fill;
    };
    /// A weighted mean of only the valid samples. It puts a mask and the masked samples before the originals,
    /// has `average` take weighted sums of those groups of channels, and divides. Where the valid weight is
    /// below `least`, the original is kept.
    void average_valid(double fill, float least,
                       const std::function<void(std::span<const ChannelGroup>)>& average);

    /// Calls `filter` until all `groups` are filtered. Each call says how many of the first channels to
    /// filter, and with which fill.
    void filter_groups(std::span<const ChannelGroup> groups, Border border,
                       const std::function<void(ChannelGroup)>& filter);

    /// Puts two copies before the first `count` channels. The first is a mask, with `for_nodata` for nodata
    /// and 1 - `for_nodata` for valid samples. The second has the samples, with 0 for nodata.
    void split_nodata(int count, float for_nodata);

    /// Whether a step that mixes channels treats a pixel as nodata only where its first three channels all
    /// are. That is the rule for 8-bit RGB, with or without an infrared channel.
    bool has_pixel_nodata() const;
    /// Returns `has_pixel_nodata` for a step that is about to mix the colours, and records that for
    /// `colors_to_join`.
    bool begin_mixing();
    /// Does `join_color_nodata` for these three channels of the input, before the first step.
    void join_input_colors(const ColorTriple& colors);
    /// Replaces the marker in the three colours by the stored nodata value. After them it inserts `flags`
    /// channels that have the marker where all three had it.
    void unmark_colors(int flags);
    /// Leaves the marker only in pixels whose three colours all have it.
    void join_color_nodata();

    /// Inserts a channel for each row of `matrix` after its input channels. It has the marker where that row
    /// would use nodata.
    void flag_rows(const Matrix& matrix);

    /// Replaces the input's nodata samples by the marker.
    void mark_nodata();
    /// Replaces the marker by the output's nodata value, or by 0 for YUV. Throws a UsageError if another
    /// output has no such value.
    void store_nodata(const Format& output, bool mixes_by_pixel);
    /// In the first `count` channels, replaces nodata with `by`, and valid samples with `others` if that is
    /// set.
    void replace_nodata(int count, float by, std::optional<float> others = std::nullopt);
    /// The first `count` channels hold results, and the next `count` their originals. Puts the marker into
    /// each result whose original has it, and drops the originals.
    void keep_nodata(int count);
    /// Appends a copy of the alpha channel in which nodata has its stored value again, as a viewer would show
    /// it.
    void add_plain_alpha();
    /// Reorders channels: first the given ranges, each a first channel and a count, and then all channels
    /// from `rest` on.
    void arrange(std::initializer_list<std::array<int, 2>> groups, int rest);

    /// The graph's index of each channel, in the order that the user numbers them.
    std::vector<int> visible_order() const;

    /// Gives the image the channels of `output`: repeats grey as RGB, and adds or drops alpha. Throws a
    /// UsageError for any other difference.
    void fit_channels(const Format& output);
    /// Converts between straight and premultiplied alpha.
    void fit_alpha(const Format& output);
    /// Rescales the samples from the input's white to that of `output`.
    void fit_type(const Format& output);

    /// Interpolates the input's chroma, and converts to RGB.
    void read_yuv();
    /// Converts to the output's YUV, and filters the chroma that it subsamples.
    void write_yuv(const Format& output);
    /// Whether no step has added anything and both formats are YUV with the same samples, so that the
    /// conversion to RGB and back can be left out.
    bool only_repacks(const Format& output) const;

    Format input_;
    double white_;
    int channels_;  ///< The channels of the image so far.
    Alpha alpha_;
    int visible_alpha_;         ///< The index by which the user knows alpha.
    bool alpha_moved_ = false;  ///< Whether the user has put alpha among the colours on purpose.
    bool cmyk_;                 ///< Whether the first four channels are still CMYK.
    bool computes_ = false;     ///< Whether `begin_arithmetic` has been called.
    bool marked_ = false;       ///< Whether nodata has become device::nodata_marker.
    /// For each channel, the input channel that it comes from unmixed, or one of the two constants below.
    std::vector<int> origins_;
    /// Joined: the channel is nodata only where all three colours are. Mixed: any other mix of channels.
    static constexpr int joined_origin = -1, mixed_origin = -2;
    std::optional<ColorTriple> colors_to_join_;  ///< Set by `begin_mixing`.
    Graph graph_;
    std::size_t ingest_nodes_ = 0;  ///< The number of nodes before the first step.
    TwoPassResizes two_pass_resizes_;
    std::size_t resample_count_ = 0;  ///< The number of resamples that the steps have asked for so far.
    Effects effects_;
};

}  // namespace pixweld
