// Applies one filter to a tile, from one set of planes in shared memory to another. All threads of the block
// must call `run`, with a barrier before and after it.
//
// A result is stored at the position of its window's top left corner, so the first window of each thread is
// aligned whatever the radius.
#pragma once

#include "pixweld/device/engines/common/taps.hpp"
#include "pixweld/device/engines/tile/sliced_median.hpp"
#include "pixweld/device/filters/order.hpp"

namespace pixweld::device {

/// `InQuads` selects the path for small windows on single samples. Only the kernel library uses it, since a
/// pipeline gives those to the sliding-window engine. `Sliced` selects SlicedMedian for a wide median, whose
/// input must then meet that class's requirements.
template <class ThisStage, class Config, class Input, class Output, bool InQuads = false, bool Sliced = false>
class TileStage {
    using Filter = typename ThisStage::Filter;
    static constexpr int count = ThisStage::count;
    static constexpr Word planes = Input::channel_groups * count;
    static constexpr int threads = Config::threads;

public:
    static PIXWELD_DEVICE void run(const Input& input, const Output& output, const float* constants) {
        if constexpr (InQuads) {
            on_quads(input, output, constants);
        } else if constexpr (Sliced) {
            SlicedMedian<ThisStage, threads, Input, Output>::run(input, output, constants);
        } else if constexpr (Filter::uses_whole_pixels) {
            on_pixels(input, output, constants);
        } else if constexpr (!Filter::line && !Filter::dense) {
            on_samples(input, output, constants);
        } else if constexpr (Filter::dense || Filter::radius_x > 0) {
            along_rows(input, output, constants);
        } else {
            down_columns(input, output, constants);
        }
        // When a kernel is applied in pieces, only some pieces hold the rows that pass through.
        if (count < Input::channels && Word(output.y - input.y) <= Word(input.rows - output.rows))
            pass_through(input, output);
    }

private:
    /// Horizontal Lines and dense kernels. Each thread sums `Config::run` consecutive results.
    static PIXWELD_DEVICE void along_rows(const Input& input, const Output& output, const float* constants) {
        constexpr int length = Config::run;
        constexpr int taps = 2 * Filter::radius_x + 1;
        constexpr Word runs = (Output::width + length - 1) / length;
        const Word items = planes * runs * output.rows;
        // Even idle threads go through each round, so the warp can hold the weights once rather than in every
        // thread.
        PIXWELD_NO_UNROLL
        for (Word first = 0; first < items; first += threads) {
            const bool idle = first + threadIdx.x >= items;
            if (idle && Filter::line) break;
            const Word item = idle ? 0 : first + threadIdx.x;
            const int column = item / row_group % runs * length;
            const Word plane = item / row_group / runs % planes;
            const int row = item / row_group / runs / planes * row_group + item % row_group;
            const float* samples = input.template filtered<count>(plane, column, row);
            float results[length];
            if constexpr (Filter::dense) {
                // Add the kernel's rows that this piece of the input covers to the sums from earlier pieces.
                const int top = Config::piece > 0 ? input.y - output.y + Filter::radius_y : 0;
                const int lines = Config::piece > 0 ? input.rows - output.rows + 1 : Filter::height;
                PIXWELD_UNROLL
                for (int n = 0; n < length; ++n)
                    results[n] =
                        top > 0 && !idle ? *output.template filtered<count>(plane, column + n, row) : 0;
                Filter::template add_rows<1>(lines, results, [&](int line, float(&sums)[length]) {
                    const RowSums<length, taps> row_sums = {sums, samples + line * Input::stride};
                    const float* weights = Filter::weights(constants, top + line);
                    // Most rows have no zero, and can skip the test of each weight.
                    if (Filter::has_zero(weights)) {
                        add_taps<taps, /*SkipsZeros=*/true>(row_sums, weights, taps);
                    } else {
                        add_taps<taps, /*SkipsZeros=*/false>(row_sums, weights, taps);
                    }
                });
            } else {
                sum_along_row<Filter, 1>(samples, constants, results);
            }
            PIXWELD_UNROLL
            for (int n = 0; n < length; n += 4) {
                if (idle || (Output::width % length != 0 && column + n >= Output::width)) break;
                Quad{{results[n], results[n + 1], results[n + 2], results[n + 3]}}.store(
                    output.template filtered<count>(plane, column + n, row));
            }
        }
    }

    /// Calls visit(plane, column, row) with the first cell of each of this thread's blocks of `Columns` by
    /// `Rows` results.
    template <Word PlaneCount, int Columns, int Rows, class Visit>
    static PIXWELD_DEVICE void for_each_group(const Output& output, const Visit& visit) {
        for_each_cell<threads>((output.columns + Columns - 1) / Columns, PlaneCount * (output.rows / Rows),
                               [&](int column, Word line) {
                                   visit(line % PlaneCount, column * Columns, int(line / PlaneCount) * Rows);
                               });
    }

    /// Vertical Lines. Each thread sums four columns by `row_group` rows.
    static PIXWELD_DEVICE void down_columns(const Input& input, const Output& output,
                                            const float* constants) {
        for_each_group<planes, 4, row_group>(output, [&](Word plane, int column, int row) {
            const float* top = input.template filtered<count>(plane, column, row);
            sum_down_columns<Filter, Output::stride>(
                [top](int line) { return Quad::load(top + line * Input::stride); }, constants,
                output.template filtered<count>(plane, column, row));
        });
    }

    /// Any other filter on single samples. Each thread computes `Config::stack` results in one column.
    static PIXWELD_DEVICE void on_samples(const Input& input, const Output& output, const float* constants) {
        constexpr int rows = Config::stack;
        for_each_group<planes, 1, rows>(output, [&](Word plane, int column, int row) {
            const float* centre =
                input.template filtered<count>(plane, column + Filter::radius_x, row + Filter::radius_y);
            float results[rows];
            const auto at = [&](int n, int dx, int dy) { return centre[(n + dy) * Input::stride + dx]; };
            if constexpr (Filter::integer && Filter::presorts && rows > 1) {
                // Pair the upper half of the results with the lower. That halves the sorting network, and
                // costs far less than it saves.
                using Two = Pair<typename Filter::Sample>;
                Two pairs[rows / 2];
                Filter::apply(
                    [&](int n, int dx, int dy) { return Two::of(at(n, dx, dy), at(n + rows / 2, dx, dy)); },
                    constants, pairs);
                PIXWELD_UNROLL
                for (int n = 0; n < rows; ++n) results[n] = pairs[n % (rows / 2)].sample(n / (rows / 2));
            } else {
                Filter::apply(at, constants, results);
            }
            PIXWELD_UNROLL
            for (int n = 0; n < rows; ++n)
                *output.template filtered<count>(plane, column, row + n) = results[n];
        });
    }

    /// Each thread computes four columns, and loads their windows as quads. Loading single samples would
    /// cause bank conflicts.
    static PIXWELD_DEVICE void on_quads(const Input& input, const Output& output, const float* constants) {
        constexpr int rows = Config::stack, radius_x = Filter::radius_x, radius_y = Filter::radius_y;
        constexpr int quads = 1 + (2 * radius_x + 3) / 4;
        for_each_group<planes, 4, rows>(output, [&](Word plane, int column, int row) {
            Quad window[rows + 2 * radius_y][quads];
            PIXWELD_UNROLL
            for (int n = 0; n < (rows + 2 * radius_y) * quads; ++n) {
                window[n / quads][n % quads] = Quad::load(
                    input.template filtered<count>(plane, column + n % quads * 4, row + n / quads));
            }
            Quad results[rows];
            PIXWELD_UNROLL
            for (int x = 0; x < 4; ++x) {
                const auto at = [&](int n, int dx, int dy) {
                    const int cell = radius_x + x + dx;
                    return window[radius_y + n + dy][cell / 4].values[cell % 4];
                };
                float stacked[rows];
                Filter::apply(at, constants, stacked);
                PIXWELD_UNROLL
                for (int n = 0; n < rows; ++n) results[n].values[x] = stacked[n];
            }
            PIXWELD_UNROLL
            for (int n = 0; n < rows; ++n)
                results[n].store(output.template filtered<count>(plane, column, row + n));
        });
    }

    /// `on_samples` for filters that use whole pixels.
    static PIXWELD_DEVICE void on_pixels(const Input& input, const Output& output, const float* constants) {
        constexpr int rows = Config::stack;
        for_each_group<Input::channel_groups, 1, rows>(output, [&](Word channel_group, int column, int row) {
            const float* centre =
                input.cell(channel_group, 0, column + Filter::radius_x, row + Filter::radius_y);
            const auto at = [&](int n, int dx, int dy) {
                Pixel<count> pixel;
                PIXWELD_UNROLL
                for (int channel = 0; channel < count; ++channel) {
                    pixel[channel] = centre[(n + dy) * Input::stride + channel * 4 * Input::quads + dx];
                }
                return pixel;
            };
            Pixel<count> results[rows];
            Filter::apply(at, constants, results);
            PIXWELD_UNROLL
            for (int n = 0; n < rows * count; ++n)
                *output.cell(channel_group, n % count, column, row + n / count) =
                    results[n / count][n % count];
        });
    }

    /// Copies the channels that the stage does not filter.
    static PIXWELD_DEVICE void pass_through(const Input& input, const Output& output) {
        constexpr Word others = count < Input::channels ? Input::channels - count : 1;
        for_each_group<Input::channel_groups * others, 1, row_group>(
            output, [&](Word plane, int column, int row) {
                const int channel_group = plane / others;
                const int channel = count + plane % others;
                const float* source =
                    input.cell(channel_group, channel, column + output.x - input.x, row + output.y - input.y);
                float values[row_group];
                PIXWELD_UNROLL
                for (int n = 0; n < row_group; ++n) values[n] = source[n * Input::stride];
                PIXWELD_UNROLL
                for (int n = 0; n < row_group; ++n)
                    *output.cell(channel_group, channel, column, row + n) = values[n];
            });
    }
};

}  // namespace pixweld::device
