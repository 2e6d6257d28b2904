// The stages of the sliding-window engine, which the frame and resize engines use too. Each stage keeps the
// last rows of its input in registers. Once its window is full, it passes on one row for each row that it is
// given. The whole warp must call `push` together.
#pragma once

#include "pixweld/device/engines/common/strip.hpp"
#include "pixweld/device/filters/stage.hpp"

namespace pixweld::device {

/// Where a warp works. Columns are counted after widening (see SlidingWindow).
struct Strip {
    int x;  ///< The column of the first lane's first pixel.
    int width;
    int height;
    bool at_edge;    ///< The strip extends beyond the left or the right edge of the image.
    Word* exchange;  ///< Shared memory for one channel of a row.
};

/// Runs the first of `AllStages`, and holds the later ones. The columns of a window are `Widening` apart.
/// `AsRead` says that no earlier stage filters vertically, so rows beyond the image still hold the border
/// that they were read with.
template <class Input, class AllStages, int Widening, bool AsRead = true, bool Empty = AllStages::empty>
struct SlidingStage {
    using Result = Input;

    template <class Emit>
    PIXWELD_DEVICE void push(const Input& row, int /*y*/, int /*earlier*/, const Strip& /*strip*/,
                             const float* /*constants*/, const Emit& emit) {
        emit(row);
    }
};

template <class Input, class AllStages, int Widening, bool AsRead>
class SlidingStage<Input, AllStages, Widening, AsRead, /*Empty=*/false> {
    using ThisStage = typename AllStages::First;
    using Filter = typename ThisStage::Filter;
    using Row = Either<Filter::integer, Input, FloatRow<Input::pixels, Input::channels>>;
    using Value = typename Row::Value;
    using Column = Keys<Value, Filter::line_size>;
    using Output = decltype(apply_to_row<typename ThisStage::After>(Row{}, nullptr, nullptr));

    static constexpr int radius = Filter::radius_y;
    using Later = SlidingStage<Output, typename AllStages::Rest, Widening, AsRead && radius == 0>;
    static constexpr int height = 2 * radius + 1;
    static constexpr int halo = Filter::radius_x * Widening;

    /// A vertical Line keeps partial sums instead of rows, and each sum moves up one place as a tap is added
    /// to it. That leaves no rows to copy a border from, so it works only if no such copy is needed.
    static constexpr bool accumulates = Filter::line && radius > 0 &&
                                        (ThisStage::border == Border::constant ||
                                         !ThisStage::needs_border(radius, AsRead));

public:
    using Result = typename Later::Result;

    /// Takes row `y`, which follows `earlier` valid rows. Once all stages have had enough rows, it calls
    /// `emit` with the next row of the result.
    template <class Emit>
    PIXWELD_DEVICE void push(const Input& input, int y, int earlier, const Strip& strip,
                             const float* constants, const Emit& emit) {
        PIXWELD_UNROLL
        for (int n = 0; n < height - 1; ++n) rows_[n] = rows_[n + 1];
        if constexpr (Filter::integer) {
            rows_[height - 1] = input;
        } else {
            rows_[height - 1] = input.floats();
        }
        if constexpr (ThisStage::needs_border(halo, /*still_as_read=*/false)) {
            if (strip.at_edge) border_columns(rows_[height - 1], strip, constants);
        }
        if constexpr (ThisStage::needs_border(radius, AsRead)) {
            if (y < 2 * radius || y >= strip.height) border_rows(y - radius, strip.height, constants);
        }

        if constexpr (accumulates) accumulate(ThisStage::filter_constants(constants));

        const auto result = [&] {
            return apply_to_row<typename ThisStage::After>(filter(ThisStage::filter_constants(constants)),
                                                           ThisStage::after_constants(constants), nullptr);
        };
        const auto pass_on = [&](const Output& row) {
            later_.push(row, y - radius, earlier - 2 * radius, strip, constants + ThisStage::constant_count,
                        emit);
        };
        if constexpr (AllStages::Rest::radius_y > 0) {
            // Later stages get a row even before there is a valid one, or their rows could not stay in fixed
            // registers. Partial sums serve as that dummy row, and cost nothing.
            pass_on(accumulates || earlier >= 2 * radius ? result() : Output{});
        } else if (earlier >= 2 * radius) {
            pass_on(result());
        }
    }

private:
    /// Adds the newest row, as a different tap, to each of the partial sums.
    PIXWELD_DEVICE void accumulate(const float* constants) {
        PIXWELD_UNROLL
        for (int tap = height - 1; tap >= 0; --tap) {
            PIXWELD_UNROLL
            for (int n = 0; n < ThisStage::count * Row::length; ++n) {
                sums_[tap][n] = multiply_add(Filter::weights(constants)[tap],
                                             rows_[height - 1].values[n / Row::length][n % Row::length],
                                             tap > 0 ? sums_[tap - 1][n] : Filter::start);
            }
        }
    }

    /// The window's column through element `n`, presorted if the filter needs that.
    PIXWELD_DEVICE Column line_at(int channel, int n, [[maybe_unused]] const float* constants) const {
        Keys<Value, height> column;
        PIXWELD_UNROLL
        for (int row = 0; row < height; ++row) column[row] = rows_[row].values[channel][n];
        if constexpr (Filter::presorts) {
            return Filter::presorted(column, constants);
        } else {
            return column;
        }
    }

    /// Filters the window's centre row. Columns beyond the lane's run come from other lanes by shuffles.
    PIXWELD_DEVICE Row filter(const float* constants) const {
        Row result = rows_[radius];
        if constexpr (accumulates) {
            PIXWELD_UNROLL
            for (int n = 0; n < ThisStage::count * Row::length; ++n)
                result.values[n / Row::length][n % Row::length] = sums_[height - 1][n];
        }
        PIXWELD_UNROLL
        for (int channel = 0; channel < (accumulates ? 0 : ThisStage::count); ++channel) {
            Value lines[Filter::line_size][Row::length];
            PIXWELD_UNROLL
            for (int n = 0; n < Row::length; ++n) {
                const Column line = line_at(channel, n, constants);
                PIXWELD_UNROLL
                for (int row = 0; row < Filter::line_size; ++row) lines[row][n] = line[row];
            }

            Column columns[Row::length + 2 * halo];
            PIXWELD_UNROLL
            for (int n = -halo; n < Row::length + halo; ++n) {
                // How far column n lies outside the run. Cells that no window covers are not shuffled.
                const int beyond = n < 0 ? -n : n < Row::length ? 0 : n - Row::length + 1;
                PIXWELD_UNROLL
                for (int row = 0; row < Filter::line_size; ++row) {
                    if (has_cell(Filter::shape, radius, (beyond + Widening - 1) / Widening, row - radius)) {
                        columns[halo + n][row] = Row::neighbour(lines[row], n);
                    }
                }
            }
            const auto column = [&](int n, int dx) { return columns[halo + n + dx * Widening]; };
            const auto at = [&](int n, int dx, int dy) {
                return columns[halo + n + dx * Widening][radius + dy];
            };
            if constexpr (Filter::presorts) {
                Filter::template apply_sorted<Widening>(column, constants, result.values[channel]);
            } else {
                Filter::apply(at, constants, result.values[channel]);
            }
        }
        return result;
    }

    /// Fills the cells to the left and right of the image with the border. The cells that they copy always
    /// lie within the window.
    static PIXWELD_DEVICE void border_columns(Row& row, const Strip& strip, const float* constants) {
        const int lane = lane_index();
        PIXWELD_UNROLL
        for (int channel = 0; channel < ThisStage::count; ++channel) {
            PIXWELD_UNROLL
            for (int n = 0; n < Row::pixels; ++n) strip.exchange[n * warp_size + lane] = row.get(channel, n);
            __syncwarp();
            PIXWELD_UNROLL
            for (int first = 0; first < 2 * halo; first += warp_size) {
                const int cell = first + lane;
                const int x = cell < halo ? cell - halo : strip.width + cell - halo;
                const int pixel = divide_down(x, Widening);
                const Word target = x - strip.x;
                const Word source =
                    target + (extend(ThisStage::border, pixel, strip.width / Widening) - pixel) * Widening;
                // The exchange words hold the first pixel of every lane, then the second, and so on.
                const auto place = [](Word n) { return n % Row::pixels * warp_size + n / Row::pixels; };
                if (cell >= 2 * halo || target >= Row::pixels * warp_size ||
                    source >= Row::pixels * warp_size)
                    continue;
                strip.exchange[place(target)] = ThisStage::border == Border::constant
                                                    ? Row::bits(ThisStage::fill(constants, channel))
                                                    : strip.exchange[place(source)];
            }
            __syncwarp();
            PIXWELD_UNROLL
            for (int n = 0; n < Row::pixels; ++n) row.set(channel, n, strip.exchange[n * warp_size + lane]);
        }
    }

    /// Fills the rows above and below the image with the border, for a window that is centred on row `y`.
    PIXWELD_DEVICE void border_rows(int y, int image_height, const float* constants) {
        if constexpr (ThisStage::border == Border::constant) {
            if (Word(y + radius) < Word(image_height)) return;
            PIXWELD_UNROLL
            for (int n = 0; n < ThisStage::count * Row::pixels; ++n) {
                const int channel = n / Row::pixels;
                rows_[height - 1].set(channel, n % Row::pixels,
                                      Row::bits(ThisStage::fill(constants, channel)));
            }
        } else {
            if (Word(y) >= Word(image_height)) return;
            PIXWELD_UNROLL
            for (int target = -radius; target <= radius; ++target) {
                const int wanted = extend(ThisStage::border, y + target, image_height) - y;
                PIXWELD_UNROLL
                for (int source = -radius; source <= radius; ++source) {
                    // This is known at compile time, and removes the copies that the border can never need.
                    const bool possible = ThisStage::border == Border::replicate
                                              ? source * target >= 0 && source * source < target * target
                                              : target != 0 && source != target;
                    if (!possible || source != wanted) continue;
                    PIXWELD_UNROLL
                    for (int n = 0; n < ThisStage::count * Row::length; ++n) {
                        rows_[radius + target].values[n / Row::length][n % Row::length] =
                            rows_[radius + source].values[n / Row::length][n % Row::length];
                    }
                }
            }
        }
    }

    Row rows_[height] = {};  ///< The window's rows, oldest first.
    float sums_[accumulates ? height : 1][ThisStage::count * Row::length] = {};
    Later later_;
};

}  // namespace pixweld::device
