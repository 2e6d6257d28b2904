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

#include "pixweld/device/values/numbers.hpp"
#include "pixweld/format.hpp"
#include "plan/plan.hpp"

namespace pixweld {

/// One number for all colour channels, or one for each.
using PerChannel = std::vector<double>;

using values::narrow;

/// What a filter finds beyond the image.
struct Surround {
    Border border;
    double fill;
};

class Builder {
public:
    Builder(const Format& input, Lopsided lopsided);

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

    /// Applies `area` to the colour channels, or to alpha too if it ranks. Sets its count and its border.
    void filter(Area area, const Surround& surround);

    /// Weighted sums down the columns and then along the rows, times `gain`, which together make a mean.
    /// Alpha is filtered too, and colour is weighed by it.
    void blur(const std::vector<double>& column, const std::vector<double>& row, double gain,
              const Surround& surround);

    /// Moves the colour channels away from their blur with `weights` on both axes.
    void unsharp(const std::vector<double>& weights, double amount, const Surround& surround);

    void bilateral(int radius, double sigma_space, double sigma_color, const Surround& surround);

    /// Unless it copies, alpha is filtered too, and colour is weighed by it.
    void reshape(const Reshape& reshape);

    // The matrix and the range of `yuv` on the first three channels, coded as for 8 bits.
    void to_yuv(const Yuv& yuv);
    void to_rgb(const Yuv& yuv);

    void require_one_per_color(std::size_t count, std::string_view what) const;

    /// The format that holds the image so far without a conversion.
    Format natural_format() const;

    /// Converts to the format that the result is `stored` in, and plans the graph.
    Plan finish(const Format& stored) &&;

private:
    void append(Primitive primitive, int channels);
    void add_tone(const ToneFunction& function, const std::vector<PerChannel>& constants);
    void select(std::vector<int> picks);
    void scale(int count, double gain, Weighing weighing = Weighing::none);
    void add_lines(const std::vector<double>& column, const std::vector<double>& row, int count,
                   Surround surround, double last_fill);
    void add_area(Area area, int count, const Surround& surround);

    /// Comes before anything that computes. Until then samples are as stored, so that a copy stays exact.
    void begin_arithmetic();
    void invert_inks();
    void fit_inks(const Format& output);

    // These leave nodata as it is. They and the rest of this group are in builder_nodata.cpp.
    void apply(Tone tone);
    void apply(Matrix matrix);

    /// What a filter's result depends on.
    struct Contributors {
        bool centre = true;
        bool other_channels = false;
        /// If set, a cheaper filter with the same contributors.
        std::function<void(int)> stand_in = {};
    };
    /// Makes nodata of each result of `filter` that has any among its contributors. `filter` is told how many
    /// of the first channels to act on.
    void spread_nodata(int count, const Contributors& contributors, const std::function<void(int)>& filter);

    /// Neighbouring channels that have the same beyond the image.
    struct Run {
        int count;
        double fill;
    };
    /// Has `average` take weighted sums of the given runs of channels, and makes means of the valid samples
    /// of them. The originals follow those runs, and stand in where the valid weights are below `least`.
    void average_valid(double fill, float least, const std::function<void(std::span<const Run>)>& average);

    void mark_nodata();
    void store_nodata(const Format& output);
    /// Without `others`, valid samples stay as they are.
    void replace_nodata(int count, float by, std::optional<float> others = std::nullopt);
    void keep_nodata(int count, float for_nan);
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
    Graph graph_;
    std::size_t ingest_nodes_ = 0;  ///< Those that come before the first step.
    Lopsided lopsided_;
    std::size_t reshapes_ = 0;  ///< That the steps have asked for.
    Effects effects_;
};

}  // namespace pixweld
