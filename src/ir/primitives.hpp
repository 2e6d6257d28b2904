// The intermediate representation (IR): the six primitives that all steps lower to, and the graph that joins
// them.
//
// Each primitive is defined down to the order of its additions, so that every backend gives the same bits.
// Samples are float32 in the input's code values (0 to 255 for u8) until the last primitive rescales them.
// Between the graph's first and last primitive, red is the first channel and alpha, if any, the last.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "core/nodata.hpp"
#include "ir/footprint.hpp"
#include "ir/resample.hpp"
#include "pixweld/device/lane.hpp"
#include "pixweld/device/values/numbers.hpp"
#include "pixweld/device/window.hpp"

namespace pixweld {

/// The most channels that an intermediate image may have. Filtering with nodata needs up to six for each
/// channel of the input: a weight, a sum and the original, for the colour and for its alpha.
inline constexpr int max_working_channels = 6 * max_channels;

using device::AlphaMode;
using device::Border;
using device::Shape;

/// The names of the enumerators of Border and Shape, in order.
inline constexpr std::array<std::string_view, 5> border_names = {"replicate", "reflect", "mirror", "wrap",
                                                                 "constant"};
inline constexpr std::array<std::string_view, 3> shape_names = {"square", "cross", "disk"};

/// The properties of one entry of device::ToneFunctions, as a value that the host can store. `index` is its
/// position in that list, and device/arithmetic/tone.inl documents the other members.
struct ToneFunction {
    int index;
    const char* name;
    const char* units;
    int constant_count;
    int cost;
    bool homogeneous;
};

/// The position of `Function` in the list.
template <class Function, class... Functions>
constexpr int index_in(device::FunctionList<Functions...> /*list*/) {
    static_assert((std::is_same_v<Function, Functions> || ...), "add the function to its list");
    static_assert(Function::constant_count <= device::max_tone_constants);
    int index = 0;
    static_cast<void>(((std::is_same_v<Function, Functions> || (++index, false)) || ...));
    return index;
}

template <class Function>
inline constexpr ToneFunction tone_function = {index_in<Function>(device::ToneFunctions{}),
                                               Function::name,
                                               Function::units,
                                               Function::constant_count,
                                               Function::cost,
                                               Function::homogeneous};

/// The properties of one entry of device::BlendFunctions.
struct BlendFunction {
    int index;
    const char* name;
    int inputs;
    int cost;
};

template <class Function>
inline constexpr BlendFunction blend_function = {index_in<Function>(device::BlendFunctions{}), Function::name,
                                                 Function::inputs, Function::cost};

/// Applies a function of one sample to each of the first `count` channels.
struct Tone {
    ToneFunction function;
    int count;
    int sets;  ///< The number of sets of constants: 1 if the channels share one, else `count`.
    AlphaMode alpha_mode;
    std::vector<float> constants;

    /// The distance in `constants` from one channel's set to the next.
    int stride() const { return sets == 1 ? 0 : function.constant_count; }
};

/// Replaces the first `columns` channels by `rows` linear combinations of them, and keeps the other channels.
struct Matrix {
    int rows;
    int columns;
    bool premultiplied;            ///< The offsets are multiplied by alpha.
    std::vector<float> constants;  ///< For each row its weights, then its offset.
};

/// Picks, repeats and reorders channels. A pick of -1 gives `fill`.
struct Select {
    std::vector<int> picks;
    float fill = 0;
};

/// Combines `function.inputs` images of `count` channels each into one. The images lie side by side in the
/// first channels of a pixel. In a graph, a GraphNode may instead name the second of two images as its second
/// input.
struct Blend {
    BlendFunction function;
    int count;
    std::vector<float> constants;

    /// How many fewer channels the result has than the input.
    int dropped_channels() const { return (function.inputs - 1) * count; }
};

/// A neighbourhood filter: computes each sample of the first `count` channels from the window around it. The
/// other channels pass through.
struct Stencil {
    /// The order of operations is part of each definition, since every device must round alike.
    enum class Kind {
        /// A one-dimensional convolution, so one radius is 0. It computes the first weight times its sample,
        /// and then a multiply_add for each further weight.
        line,
        /// A two-dimensional convolution. Starting from +0, it does a multiply_add for each weight that is
        /// not zero, row by row. If device::adds_by_rows, each row is summed by itself, and the rows' sums
        /// are added to +0 from the top.
        dense,
        // The 3x3 functions of these names in arithmetic/stencil.inl, which also defines how they treat
        // nodata.
        laplacian,
        sharpen,
        sobel,
        // Rank filters over the valid cells of `shape`. -0 ranks below +0, and any NaN makes the result NaN.
        // The median of an even count is the lower middle value. The result is nodata where the centre is.
        minimum,
        median,
        maximum,
        /// Accumulates device::BilateralSums column by column, each from the top. If device::adds_by_rows,
        /// each column is summed by itself. The constants are its `color` factor, and then its `space` term
        /// for each tap in that order.
        bilateral,
    };

    Kind kind;
    int radius_x = 0;
    int radius_y = 0;
    std::vector<float> constants = {};  ///< Weights are in image order: left to right, then top to bottom.
    Shape shape = Shape::square;        ///< Which cells of the window a rank filter uses.
    int count = 0;
    Border border = Border::replicate;
    float fill = 0;  ///< The value of a constant border, in code values.
    /// The value of a constant border in the last channel, which may be the alpha that premultiplies the
    /// others.
    float last_fill = 0;

    /// Whether this is a chroma filter: a one-dimensional kernel whose weights are eighths and depend on no
    /// parameter.
    bool is_chroma_filter = false;

    /// The samples that a window leaves out as nodata: either the marker device::nodata_marker, or the stored
    /// nodata value. Lines and dense kernels never have any.
    std::optional<NodataRange> nodata_samples = std::nullopt;
    /// For a bilateral filter: whether a pixel is nodata in all of its channels or in none.
    bool has_whole_pixel_nodata = false;
    /// Whether valid results are known to stay far below device::nodata_marker, so that they need no guard
    /// against being equal to it.
    bool stays_below_marker = false;

    /// If set, this rank filter is "exact": it compares the stored samples of a wide type, and not floats.
    /// The value then replaces `fill`.
    std::optional<double> exact_fill = std::nullopt;

    bool is_rank() const { return kind == Kind::minimum || kind == Kind::median || kind == Kind::maximum; }
    /// Whether the kind is one of the built-in 3x3 functions.
    bool is_fixed_3x3() const {
        return kind == Kind::laplacian || kind == Kind::sharpen || kind == Kind::sobel;
    }
    /// The value of the nodata samples as a float. Not for an exact filter.
    float nodata_value() const { return values::narrow(nodata_samples.value().value); }
    device::NodataPattern nodata_pattern() const {
        return !nodata_samples          ? device::NodataPattern::none
               : has_whole_pixel_nodata ? device::NodataPattern::pixels
                                        : device::NodataPattern::samples;
    }
    /// The number of samples in the window.
    int cells() const { return device::cells_in(shape, radius_x, radius_y); }

    void add_to(Footprint& footprint) const {
        footprint.columns += radius_x;
        footprint.rows += radius_y;
        footprint.wraps_columns |= radius_x > 0 && border == Border::wrap;
        footprint.wraps_rows |= radius_y > 0 && border == Border::wrap;
    }
};

using Primitive = std::variant<Tone, Matrix, Select, Blend, Stencil, Resample>;

/// Identifies an image in a graph: 0 is the input, and node n produces value n + 1.
using ValueId = int;

struct GraphNode {
    Primitive primitive;
    std::vector<ValueId> inputs;
    int channels;  ///< The number of channels of the result.
};

/// Every node comes after its inputs, and the last value is the result.
using Graph = std::vector<GraphNode>;

template <class... Cases>
struct Overloaded : Cases... {
    using Cases::operator()...;
};

/// Calls whichever of `cases` takes the type that `primitive` holds. Every primitive needs a case of its own,
/// and a generic lambda does not compile. So when a primitive is added, the compiler lists each caller.
template <class AnyPrimitive, class... Cases>
decltype(auto) match(AnyPrimitive& primitive, Cases... cases) {
    static_assert(std::is_same_v<std::remove_const_t<AnyPrimitive>, Primitive>);
    static_assert((requires { &Cases::operator(); } && ...), "name each primitive: there is no default case");
    return std::visit(Overloaded<Cases...>{std::move(cases)...}, primitive);
}

/// The floats that a GPU kernel needs for `primitive`, in the order that the device code reads them.
std::vector<float> constants_of(const Primitive& primitive);

/// An estimate of GPU instructions for each pixel.
int cost_of(const Primitive& primitive);

std::string to_string(const Primitive& primitive);

}  // namespace pixweld
