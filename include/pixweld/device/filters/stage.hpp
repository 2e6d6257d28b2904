// The interface of neighbourhood filters, and Stage and Stages, which compose them for the engines.
//
// A filter is a type with the members of `Window`, and a function that computes several results at once:
//
//     template <int Count, class At, class Value>
//     static void apply(const At& at, const float* constants, Value (&results)[Count]);
//
// `at(n, dx, dy)` returns a neighbour of the n-th result. Engines choose results that are close together, so
// that the compiler can share loads and arithmetic among them.
#pragma once

#include "pixweld/device/integers.hpp"
#include "pixweld/device/ops/chain.hpp"
#include "pixweld/device/window.hpp"

namespace pixweld::device {

/// The base of all filters. It has the default of each trait, which a filter may hide with its own.
template <int RadiusX, int RadiusY, Shape Cells = Shape::square>
struct Window {
    /// The largest radii that the filter can have.
    static constexpr int radius_x = RadiusX;
    static constexpr int radius_y = RadiusY;
    static constexpr Shape shape = Cells;
    static constexpr int constant_count = 0;

    static constexpr bool line = false;               ///< Whether the filter is a Line, along one axis.
    static constexpr bool dense = false;              ///< Whether the filter is a Dense, a 2-D kernel.
    static constexpr bool uses_whole_pixels = false;  ///< Whether the filter needs all channels at once.
    static constexpr bool integer = false;            ///< Whether inputs and results are integers.
    static constexpr bool skips_nodata = false;       ///< Whether it is a rank filter that ignores nodata.
    /// Whether the filter has `presorted`, which reduces a column to `line_size` values, and `apply_sorted`,
    /// which takes those columns.
    static constexpr bool presorts = false;
    static constexpr int line_size = 2 * RadiusY + 1;
    static constexpr bool searches = false;  ///< Whether it is a median too wide for a sorting network.

    /// The radii at run time, which may be smaller than `radius_x` and `radius_y`.
    static PIXWELD_DEVICE int actual_radius_x(const float* /*constants*/) { return RadiusX; }
    static PIXWELD_DEVICE int actual_radius_y(const float* /*constants*/) { return RadiusY; }
};

/// The number of fill values at the start of a Stage's constants.
inline constexpr int fill_count = 2;

/// A filter on the first `Count` channels, and the pointwise chain that follows it. Constants: the fill of a
/// constant border, the fill for the last filtered channel, the filter's constants, the chain's constants.
template <class FilterType, int Count, Border Edge, class Operations = Chain<>>
struct Stage {
    using Filter = FilterType;
    using After = Operations;
    static constexpr int count = Count;
    static constexpr Border border = Edge;
    static constexpr int constant_count = padded(fill_count + Filter::constant_count + After::constant_count);

    /// The value of a constant border. The last filtered channel has its own, as it may be alpha.
    static PIXWELD_DEVICE float fill(const float* constants, int channel) {
        return constants[channel == Count - 1 ? 1 : 0];
    }
    static PIXWELD_DEVICE const float* filter_constants(const float* constants) {
        return constants + fill_count;
    }
    static PIXWELD_DEVICE const float* after_constants(const float* constants) {
        return constants + fill_count + Filter::constant_count;
    }

    /// Whether an engine must fill in this border around the stage's input, along an axis with this radius.
    /// `still_as_read` says that the source was read with this border and no earlier stage filters along the
    /// axis, so that the border is already there. A wrapped border is never filled in: it must come from the
    /// source, so it may follow only other wrapped borders.
    static PIXWELD_CONSTEXPR bool needs_border(int radius, bool still_as_read) {
        return radius > 0 && Edge != Border::wrap && (Edge == Border::constant || !still_as_read);
    }
};

/// A list of stages, with their total radii.
template <class... All>
struct Stages {
    static constexpr bool empty = true;
    static constexpr int constant_count = 0, radius_x = 0, radius_y = 0;
    static constexpr Border border_x = Border::replicate, border_y = Border::replicate;

    static PIXWELD_DEVICE int actual_radius_x(const float* /*constants*/) { return 0; }
    static PIXWELD_DEVICE int actual_radius_y(const float* /*constants*/) { return 0; }
};

template <class Head, class... Others>
struct Stages<Head, Others...> {
    using First = Head;
    using Filter = typename First::Filter;
    using Rest = Stages<Others...>;

    static constexpr bool empty = false;
    static constexpr int constant_count = First::constant_count + Rest::constant_count;
    static constexpr int radius_x = Filter::radius_x + Rest::radius_x;
    static constexpr int radius_y = Filter::radius_y + Rest::radius_y;

    /// The borders to read the source with: for each axis, that of the first stage that filters along it.
    static constexpr Border border_x = Filter::radius_x > 0 ? First::border : Rest::border_x;
    static constexpr Border border_y = Filter::radius_y > 0 ? First::border : Rest::border_y;

    static PIXWELD_DEVICE int actual_radius_x(const float* constants) {
        return Filter::actual_radius_x(First::filter_constants(constants)) +
               Rest::actual_radius_x(constants + First::constant_count);
    }
    static PIXWELD_DEVICE int actual_radius_y(const float* constants) {
        return Filter::actual_radius_y(First::filter_constants(constants)) +
               Rest::actual_radius_y(constants + First::constant_count);
    }
};

}  // namespace pixweld::device
