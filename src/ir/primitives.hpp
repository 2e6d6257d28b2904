// The few operations that all steps lower to, and the graph that joins them.
//
// Samples are float32 in the input's code values (0 to 255 for u8) until the last primitive rescales them.
// Between the graph's first and last primitive, red comes first and alpha, if any, last.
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

/// Between two primitives, for the most that nodata needs: a weight, a sum and the original, of colour and
/// of its alpha.
inline constexpr int max_working_channels = 6 * max_channels;

using device::AlphaMode;
using device::Border;
using device::Shape;

/// In the order of the enumerations.
inline constexpr std::array<std::string_view, 5> border_names = {"replicate", "reflect", "mirror", "wrap",
                                                                 "constant"};
inline constexpr std::array<std::string_view, 3> shape_names = {"square", "cross", "disk"};

/// The host's view of an entry of device::ToneFunctions.
struct ToneFunction {
    int index;
    const char* name;
    const char* units;
    int constant_count;
    int cost;
    bool homogeneous;
};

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

/// The same for device::BlendFunctions.
struct BlendFunction {
    int index;
    const char* name;
    int inputs;
    int cost;
};

template <class Function>
inline constexpr BlendFunction blend_function = {index_in<Function>(device::BlendFunctions{}), Function::name,
                                                 Function::inputs, Function::cost};

/// A function of one sample, on the first `count` channels.
struct Tone {
    ToneFunction function;
    int count;
    int sets;  ///< Of constants: 1 where the channels share them, else `count`.
    AlphaMode alpha_mode;
    std::vector<float> constants;

    int stride() const { return sets == 1 ? 0 : function.constant_count; }
};

/// Replaces the first `columns` channels by `rows` mixtures of them, and keeps the rest.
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

/// Makes `count` channels of as many from each of several images, which follow each other at the start of a
/// pixel. A node of a graph may instead name the last of two images as its second input.
struct Blend {
    BlendFunction function;
    int count;
    std::vector<float> constants;

    int dropped() const { return (function.inputs - 1) * count; }
};

/// A function of the window around each sample, on the first `count` channels. The others pass through.
struct Stencil {
    /// The order of operations is part of each definition, since every device must round alike.
    enum class Kind {
        /// One radius is 0. The first weight times its sample, then a multiply_add for each further one.
        line,
        /// From +0, a multiply_add for each weight that is not zero, row by row. If device::adds_by_rows,
        /// each row is such a sum, and the rows are added to +0 from the top.
        dense,
        // The functions of these names in arithmetic/stencil.inl, on 3x3. With holes, see
        // `apply_around_holes`.
        laplacian,
        sharpen,
        sobel,
        // Of the cells of `shape` that are no holes, with -0 below +0, and NaN if any is. The median of an
        // even count is the lower middle. The result is a hole where the centre is.
        minimum,
        median,
        maximum,
        /// device::BilateralSums, column by column and each from the top. If device::adds_by_rows, each
        /// column is a group, and else the whole window is one.
        /// Constants: its `color`, then its `space` for each tap in that order.
        bilateral,
    };

    Kind kind;
    int radius_x = 0;
    int radius_y = 0;
    std::vector<float> constants = {};  ///< Weights run left to right and top to bottom over the image.
    Shape shape = Shape::square;
    int count = 0;
    Border border = Border::replicate;
    float fill = 0;
    float last_fill = 0;  ///< For channel `count` - 1, which may be an alpha that the others were weighed by.

    /// A dense kernel along one axis whose weights are eighths that no parameter changes, as for chroma.
    bool fixed = false;

    /// The samples that are left out of a window: device::nodata_mark, or nodata as it is stored. Not for
    /// lines and dense kernels.
    std::optional<NodataRange> holes = std::nullopt;
    bool has_whole_holes = false;  ///< For a bilateral filter: a pixel is a hole in all channels or in none.
    bool is_moderate = false;      ///< No valid result can be as large as device::nodata_mark.

    /// If set, a rank filter works on the stored samples of a wide type, with this one in place of `fill`.
    std::optional<double> exact_fill = std::nullopt;

    bool is_rank() const { return kind == Kind::minimum || kind == Kind::median || kind == Kind::maximum; }
    bool is_fixed_3x3() const {
        return kind == Kind::laplacian || kind == Kind::sharpen || kind == Kind::sobel;
    }
    /// The value of the holes, unless the filter is exact.
    float hole() const { return values::narrow(holes.value().value); }
    device::Holes kind_of_holes() const {
        return !holes            ? device::Holes::none
               : has_whole_holes ? device::Holes::pixels
                                 : device::Holes::samples;
    }
    int cells() const { return device::cells_in(shape, radius_x, radius_y); }

    void add_to(Footprint& footprint) const {
        footprint.columns += radius_x;
        footprint.rows += radius_y;
        footprint.wraps_columns |= radius_x > 0 && border == Border::wrap;
        footprint.wraps_rows |= radius_y > 0 && border == Border::wrap;
    }
};

using Primitive = std::variant<Tone, Matrix, Select, Blend, Stencil, Resample>;

/// Names an image of a graph: 0 is the input, and node n makes value n + 1.
using ValueId = int;

struct Node {
    Primitive primitive;
    std::vector<ValueId> inputs;
    int channels;  ///< Of the result.
};

/// Every node comes after its inputs, and the last value is the result.
using Graph = std::vector<Node>;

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

/// The floats that a kernel needs for a pointwise `primitive`, in the order that the kernel library reads
/// them.
std::vector<float> constants_of(const Primitive& primitive);

/// An estimate of GPU instructions for each pixel.
int cost_of(const Primitive& primitive);

std::string to_string(const Primitive& primitive);

}  // namespace pixweld
