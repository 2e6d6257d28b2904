// Filters and their composition.
//
// A filter is a type with the members of `Window`, and a function that makes several results at once:
//
//     template <int Count, class At, class Value>
//     static void apply(const At& at, const float* constants, Value (&results)[Count]);
//
// `at(n, dx, dy)` gives a neighbour of the n-th result. An engine chooses results that lie close together,
// so that the compiler finds the loads and the work that they share.
#pragma once

#include "pixweld/device/jobs/stencil_job.hpp"
#include "pixweld/device/ops/chain.hpp"
#include "pixweld/device/window.hpp"

namespace pixweld::device {

template <int RadiusX, int RadiusY, Shape Cells = Shape::square>
struct Window {
    /// The most that the window can reach.
    static constexpr int radius_x = RadiusX;
    static constexpr int radius_y = RadiusY;
    static constexpr Shape shape = Cells;
    static constexpr int constant_count = 0;

    static constexpr bool line = false;
    static constexpr bool dense = false;
    static constexpr bool joint = false;    ///< Its values are whole pixels, not samples.
    static constexpr bool integer = false;  ///< Its values are those of an integer type, and stay so.
    static constexpr bool skips = false;    ///< It is a rank filter that leaves out holes.
    /// It has `presorted`, which makes `line_size` values of a column, and `apply_sorted`, which takes those.
    static constexpr bool presorts = false;
    static constexpr int line_size = 2 * RadiusY + 1;
    static constexpr bool searches = false;  ///< It is a median that is too wide for a sorting network.

    /// What it does reach.
    static PIXWELD_DEVICE int reach_x(const float* /*constants*/) { return RadiusX; }
    static PIXWELD_DEVICE int reach_y(const float* /*constants*/) { return RadiusY; }
};

/// A filter on the first `Count` channels, and the pointwise chain that follows it.
/// Constants: the fill, that of the last filtered channel, the filter's, the chain's.
template <class FilterType, int Count, Border Edge, class Operations = Chain<>>
struct Stage {
    using Filter = FilterType;
    using After = Operations;
    static constexpr int count = Count;
    static constexpr Border border = Edge;
    static constexpr int constant_count = padded(2 + Filter::constant_count + After::constant_count);

    static PIXWELD_DEVICE float fill(const float* constants, int channel) {
        return constants[channel == Count - 1 ? 1 : 0];
    }
    static PIXWELD_DEVICE const float* of_filter(const float* constants) { return constants + 2; }
    static PIXWELD_DEVICE const float* of_after(const float* constants) {
        return constants + 2 + Filter::constant_count;
    }

    /// Whether an engine must put this border around the stage's input, on an axis with this radius. It need
    /// not where it has read the source with that border and nothing has looked along the axis since.
    /// A wrapped border survives only other wrapped borders, and must not follow any else.
    static PIXWELD_CONSTEXPR bool needs_border(int radius, bool still_as_read) {
        return radius > 0 && Edge != Border::wrap && (Edge == Border::constant || !still_as_read);
    }
};

template <class... All>
struct Stages {
    static constexpr bool empty = true;
    static constexpr int constant_count = 0, radius_x = 0, radius_y = 0;
    static constexpr Border border_x = Border::replicate, border_y = Border::replicate;

    static PIXWELD_DEVICE int reach_x(const float* /*constants*/) { return 0; }
    static PIXWELD_DEVICE int reach_y(const float* /*constants*/) { return 0; }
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

    /// The borders to read the source with: those of the first stage that looks along each axis.
    static constexpr Border border_x = Filter::radius_x > 0 ? First::border : Rest::border_x;
    static constexpr Border border_y = Filter::radius_y > 0 ? First::border : Rest::border_y;

    static PIXWELD_DEVICE int reach_x(const float* constants) {
        return Filter::reach_x(First::of_filter(constants)) +
               Rest::reach_x(constants + First::constant_count);
    }
    static PIXWELD_DEVICE int reach_y(const float* constants) {
        return Filter::reach_y(First::of_filter(constants)) +
               Rest::reach_y(constants + First::constant_count);
    }
};

}  // namespace pixweld::device
