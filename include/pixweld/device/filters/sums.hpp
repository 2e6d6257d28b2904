// Filters that compute weighted sums of their neighbours, and the fixed 3x3 filters. The order of the
// additions is part of the result, and all backends keep it. For the interface see stage.hpp.
#pragma once

#include "pixweld/device/filters/stage.hpp"

namespace pixweld::device {

/// A convolution along one axis. Unless `Exact`, the radius is a run-time value and the template's radius is
/// only its limit. Constants: the radius as the bits of an int, an unused one, then the weights.
template <int RadiusX, int RadiusY, bool Exact = true>
struct Line : Window<RadiusX, RadiusY> {
    static_assert((RadiusX == 0) != (RadiusY == 0), "a line lies along one axis");
    static constexpr int constant_count = 2 + padded(2 * (RadiusX + RadiusY) + 1);
    static constexpr bool line = true;

    /// The initial sum. Adding a value to -0 gives that value, even a zero with its sign.
    static constexpr float start = -0.0F;

    /// The two constants before the weights, together with the stage's fills, align them to 16 bytes.
    static PIXWELD_DEVICE const float* weights(const float* constants) { return constants + 2; }
    static PIXWELD_DEVICE int actual_radius(const float* constants) {
        return Exact ? RadiusX + RadiusY : int(bits_of(constants[0]));
    }
    static PIXWELD_DEVICE int actual_radius_x(const float* constants) {
        return RadiusX > 0 ? actual_radius(constants) : 0;
    }
    static PIXWELD_DEVICE int actual_radius_y(const float* constants) {
        return RadiusY > 0 ? actual_radius(constants) : 0;
    }

    template <int Count, class At>
    static PIXWELD_DEVICE void apply(const At& at, const float* constants, float (&results)[Count]) {
        [[maybe_unused]] constexpr int unrolled = Exact ? 2 * (RadiusX + RadiusY) + 1 : 4;
        const int radius = actual_radius(constants);
        PIXWELD_UNROLL
        for (int n = 0; n < Count; ++n) results[n] = start;
        PIXWELD_UNROLL_BY(unrolled)
        for (int offset = -radius; offset <= radius; ++offset) {
            const float weight = weights(constants)[radius + offset];
            PIXWELD_UNROLL
            for (int n = 0; n < Count; ++n) {
                results[n] =
                    multiply_add(weight, RadiusX > 0 ? at(n, offset, 0) : at(n, 0, offset), results[n]);
            }
        }
    }
};

/// A two-dimensional kernel. Taps of weight zero are skipped, so that a NaN under them does not spread.
/// Constants: two unused ones, then the padded rows of weights. The float after each row is 1 if the row has
/// a zero.
template <int RadiusX, int RadiusY>
struct Dense : Window<RadiusX, RadiusY> {
    static constexpr int width = 2 * RadiusX + 1, height = 2 * RadiusY + 1;
    static constexpr int constant_count = 2 + padded(width) * height;
    static constexpr bool dense = true;
    static constexpr bool by_rows = adds_by_rows(RadiusX, RadiusY);

    static PIXWELD_DEVICE const float* weights(const float* constants, int row) {
        return constants + 2 + row * padded(width);
    }

    static PIXWELD_DEVICE bool has_zero(const float* row) { return bits_of(row[width]) != 0; }

    /// Calls add_row(row, sums) for each of `rows` rows, and accumulates the sums in `results`.
    template <int Unrolled, int Count, class AddRow>
    static PIXWELD_DEVICE void add_rows(int rows, float (&results)[Count], const AddRow& add_row) {
        PIXWELD_UNROLL_BY(Unrolled)
        for (int row = 0; row < rows; ++row) {
            if constexpr (by_rows) {
                float partial[Count] = {};
                add_row(row, partial);
                PIXWELD_UNROLL
                for (int n = 0; n < Count; ++n) results[n] = add(results[n], partial[n]);
            } else {
                add_row(row, results);
            }
        }
    }

    template <int Count, class At>
    static PIXWELD_DEVICE void apply(const At& at, const float* constants, float (&results)[Count]) {
        constexpr bool small = width * height <= 49;
        PIXWELD_UNROLL
        for (int n = 0; n < Count; ++n) results[n] = 0;
        add_rows<small ? height : 1>(height, results, [&](int row, float(&totals)[Count]) {
            [[maybe_unused]] constexpr int unrolled = small ? width : 4;
            PIXWELD_UNROLL_BY(unrolled)
            for (int column = 0; column < width; ++column) {
                const float weight = weights(constants, row)[column];
                if (weight == 0) continue;
                PIXWELD_UNROLL
                for (int n = 0; n < Count; ++n) {
                    totals[n] = multiply_add(weight, at(n, column - RadiusX, row - RadiusY), totals[n]);
                }
            }
        });
    }
};

/// A kernel along one axis whose weights, in eighths, are known at compile time. Chroma filters use it.
template <bool Down, int... Weights>
struct Eighths : Window<Down ? 0 : sizeof...(Weights) / 2, Down ? sizeof...(Weights) / 2 : 0> {
    template <int Count, class At>
    static PIXWELD_DEVICE void apply(const At& at, const float* /*constants*/, float (&results)[Count]) {
        PIXWELD_UNROLL
        for (int n = 0; n < Count; ++n) {
            int offset = -int(sizeof...(Weights) / 2);
            const auto add_tap = [&](int weight) {
                if (weight != 0)
                    results[n] = multiply_add(float(weight) / 8, Down ? at(n, 0, offset) : at(n, offset, 0),
                                              results[n]);
                ++offset;
            };
            results[n] = 0;
            (add_tap(Weights), ...);
        }
    }
};

/// One of the 3x3 functions of arithmetic/stencil.inl.
template <class Function, Shape Cells, int Constants = 0>
struct Function3x3 : Window<1, 1, Cells> {
    static constexpr int constant_count = Constants;

    template <int Count, class At>
    static PIXWELD_DEVICE void apply(const At& at, const float* constants, float (&results)[Count]) {
        PIXWELD_UNROLL
        for (int n = 0; n < Count; ++n) {
            results[n] = Function::apply([&](int dx, int dy) { return at(n, dx, dy); }, constants);
        }
    }
};

/// A Function3x3 on an image with nodata: see `apply_around_nodata`. Constants: the nodata value, then the
/// function's constants.
template <class Plain, bool Guarded>
struct ValidFunction3x3;

template <class Function, Shape Cells, int Constants, bool Guarded>
struct ValidFunction3x3<Function3x3<Function, Cells, Constants>, Guarded> : Window<1, 1, Cells> {
    static constexpr int constant_count = 1 + Constants;

    template <int Count, class At>
    static PIXWELD_DEVICE void apply(const At& at, const float* constants, float (&results)[Count]) {
        PIXWELD_UNROLL
        for (int n = 0; n < Count; ++n) {
            results[n] = apply_around_nodata<Function, Guarded>([&](int dx, int dy) { return at(n, dx, dy); },
                                                                constants[0], constants + 1);
        }
    }
};

}  // namespace pixweld::device
