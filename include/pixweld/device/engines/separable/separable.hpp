// The separable engine: a vertical filter followed by a horizontal one, as in a blur or an erosion, on
// interleaved images.
//
// A tile is wide, and one group of rows tall. The vertical filter reads global memory directly, which the
// tiles above have brought into the cache, and only its results go through shared memory. Channels stay
// interleaved there, so any number of channels is as efficient as one.
#pragma once

#include "pixweld/device/engines/common/block.hpp"
#include "pixweld/device/engines/common/strip.hpp"
#include "pixweld/device/engines/separable/axis_filter.hpp"
#include "pixweld/device/formats/interleaved.hpp"
#include "pixweld/device/jobs/separable_tile.hpp"

namespace pixweld::device {

/// How the work is divided among threads. It never changes a result.
template <int Width, int Threads, int Run, bool Aligned>
struct SeparableShape {
    static constexpr int width = Width;
    static constexpr int threads = Threads;
    static constexpr int run = Run;  ///< Pixels that a thread filters horizontally at once.
    /// A promise that each thread's part of a source row is aligned, and can be loaded without shifting.
    static constexpr bool aligned = Aligned;

    static_assert(Width % Run == 0 && Run % 4 == 0);
};

/// `Before` is a pointwise chain, and `AllStages` the two filters. For `Widening` see SlidingWindow. A
/// "column" here is one pixel of `Source` and `Target`.
template <class Source, int Widening, class Before, class AllStages, class Target, class Config, class Jobs>
class Separable {
public:
    static constexpr int threads = Config::threads;
    using Arguments = StencilArguments<Jobs, padded(Before::constant_count) + AllStages::constant_count>;

    static PIXWELD_DEVICE void run(const Arguments& arguments) {
        const StencilJob job = arguments.jobs.find(blockIdx.x);
        const auto [column, row] =
            job.place_of(blockIdx.x, (Word(job.width) + Config::width - 1) / Config::width);
        const int first = int(row) * row_group;
        const Separable tile(job, int(column) * Config::width, job.first_row + first, arguments.constants);

        tile.locate_rows();
        Before::prepare(arguments.constants, shared_memory<float>());
        wait_for_earlier_kernels();
        __syncthreads();
        tile.filter_columns();
        __syncthreads();
        tile.filter_rows();
        __syncthreads();
        tile.write(first);
    }

private:
    /// The vertical stage and the horizontal one.
    using Down = typename AllStages::First;
    using Along = typename AllStages::Rest::First;
    static constexpr int channels = channels_after<Before, Source::channels>;
    /// The channels that are filtered, and those that pass through unchanged.
    static constexpr int filtered = Down::count, carried = channels - filtered;
    static_assert(Down::Filter::radius_x == 0 && Along::Filter::radius_y == 0 &&
                  AllStages::Rest::Rest::empty && Along::count == filtered &&
                  is_same<typename Down::After, Chain<>>);

    static constexpr SeparableTile shape = {
        Config::width, AllStages::radius_x, AllStages::radius_y, Widening, filtered,
        carried,       Target::pixel_size};
    /// The columns that a thread filters vertically at once.
    static constexpr int own_columns = columns_per_thread(filtered);
    static constexpr int between_stride = shape.stride(filtered), carried_stride = shape.stride(carried);
    static constexpr int result_stride = shape.result_stride();
    static constexpr int between_start = Before::shared_count + shape.between_start();
    static constexpr int carried_start = Before::shared_count + shape.carried_start();
    static constexpr int results_start = Before::shared_count + shape.results_start();

    using SourceRun = typename Source::template Run<own_columns>;
    using Loaded =
        Either<Config::aligned, typename SourceRun::Storage, UnalignedLoad<own_columns * Source::pixel_size>>;
    /// The number of row loads that a thread has in flight.
    static constexpr int depth = sizeof(Loaded) <= 4 ? row_group : row_group / 2;

    PIXWELD_DEVICE Separable(const StencilJob& job, int x, int y, const float* constants)
        : job_(job),
          before_(constants),
          down_(constants + padded(Before::constant_count)),
          along_(down_ + Down::constant_count),
          radius_x_(AllStages::actual_radius_x(down_)),
          radius_y_(AllStages::actual_radius_y(down_)),
          x_(x),
          top_(y - radius_y_),
          halo_(padded(radius_x_)),
          width_(smaller(job.width - x, Config::width)) {}

    static PIXWELD_DEVICE Offset* row_offsets() {
        return reinterpret_cast<Offset*>(shared_memory<float>() + Before::shared_count);
    }

    /// Fills the table of row offsets, which applies the top and bottom borders so that no other code has to.
    /// The last row is repeated for the loads that run ahead past the end.
    PIXWELD_DEVICE void locate_rows() const {
        const int rows = row_group + 2 * radius_y_;
        for_each_item<threads>(rows + depth, [&](int row) {
            row_offsets()[row] =
                extend(Down::border, top_ + smaller(row, rows - 1), job_.height) * job_.source.pitch;
        });
    }

    /// The vertical filter's input in row `row` of the tile: the source after `Before`, or a constant border.
    PIXWELD_DEVICE Pixel<channels> input_of(Pixel<Source::channels> stored, int row) const {
        Pixel<channels> pixel = Before::apply(stored, before_, shared_memory<float>());
        if (Down::border == Border::constant && Word(top_ + row) >= Word(job_.height)) {
            PIXWELD_UNROLL
            for (int channel = 0; channel < filtered; ++channel) pixel[channel] = Down::fill(down_, channel);
        }
        return pixel;
    }

    template <int Count>
    static PIXWELD_DEVICE void store(float* target, const Pixel<Count>& samples) {
        Bytes<4 * Count> bytes;
        PIXWELD_UNROLL
        for (int n = 0; n < Count; ++n) bytes.words[n] = bits_of(opaque(samples[n]));
        bytes.store_shared(reinterpret_cast<Byte*>(target));
    }

    /// Runs the vertical filter. Columns are counted from the left of the halo. Those in and near the border
    /// are filtered one by one.
    PIXWELD_DEVICE void filter_columns() const {
        constexpr int margin = Config::aligned ? 0 : SourceRun::margin;
        const int origin = (x_ - halo_) * Widening;
        const int begin = (halo_ - radius_x_) * Widening;
        const int end = (halo_ + width_ + radius_x_) * Widening;
        const int first = next_multiple(larger(margin - origin, 0), own_columns);
        const int last = smaller(end + own_columns - 1, job_.width * Widening - margin - origin);
        const Word runs = Word(larger(last - first, 0)) / own_columns;
        for_each_item<threads>(runs, [&](Word item) {
            const int column = first + item * own_columns;
            filter_run(column, SourceRun::locate(job_.source, origin + column, 0));
        });

        const int left = larger(smaller(first, end) - begin, 0);
        const int right = larger(first + int(runs) * own_columns, begin);
        for_each_item<threads>((left + larger(end - right, 0)) * row_group, [&](Word item) {
            const int n = item / row_group;
            const int column = n < left ? begin + n : right + n - left;
            filter_one(column, origin + column, item % row_group);
        });
    }

    /// The shortest loop would be limited by the rate of conversion instructions, so it decodes every fourth
    /// sample without one.
    static PIXWELD_DEVICE Pixel<Source::channels> pixel_of(const SourceRun& run, int index) {
        Pixel<Source::channels> pixel = run.pixel(index);
        PIXWELD_UNROLL
        for (int channel = 0; channel < Source::channels; ++channel) {
            const int n = index * Source::channels + channel;
            if (n % 4 < 3 || !Config::aligned || !Down::Filter::line)
                pixel[channel] = convert_sample<typename Source::Sample>(run.bytes, n);
        }
        return pixel;
    }

    /// `Count` channels from `First` on, for each of the thread's columns.
    template <int First, int Count>
    PIXWELD_DEVICE Pixel<own_columns * Count> samples_of(const Loaded& loaded, int row) const {
        SourceRun run;
        if constexpr (Config::aligned) {
            run.bytes = loaded;
        } else {
            run.bytes = loaded.shifted();
        }
        Pixel<own_columns * Count> samples;
        PIXWELD_UNROLL
        for (int n = 0; n < own_columns; ++n) {
            const Pixel<channels> pixel = input_of(pixel_of(run, n), row);
            PIXWELD_UNROLL
            for (int channel = 0; channel < Count; ++channel)
                samples[n * Count + channel] = pixel[First + channel];
        }
        return samples;
    }

    /// Filters `own_columns` columns vertically for all rows of the tile. `top` is their address in the
    /// image's first row.
    PIXWELD_DEVICE void filter_run(int column, Byte* top) const {
        const auto load = [top = opaque(top)](int row) {
            Loaded loaded;
            if constexpr (Config::aligned) {
                loaded.load_early(top + row_offsets()[row]);
            } else {
                loaded.template load</*Early=*/true>(top + row_offsets()[row]);
            }
            return loaded;
        };
        Loaded queue[depth];
        PIXWELD_UNROLL
        for (int row = 0; row < depth; ++row) queue[row] = load(row);
        const auto take = [&](int row, int slot) {
            const auto samples = samples_of<0, filtered>(queue[slot % depth], row);
            if (Down::Filter::line || row + depth < row_group + 2 * AllStages::radius_y)
                queue[slot % depth] = load(row + depth);
            return samples;
        };
        Pixel<own_columns * filtered> results[row_group];
        AxisFilter<typename Down::Filter>::down(take, Down::filter_constants(down_), results);
        PIXWELD_UNROLL
        for (int row = 0; row < row_group; ++row) store(between_at(column, row), results[row]);

        if constexpr (carried > 0) {
            Loaded centres[row_group];
            PIXWELD_UNROLL
            for (int row = 0; row < row_group; ++row) centres[row] = load(radius_y_ + row);
            PIXWELD_UNROLL
            for (int row = 0; row < row_group; ++row)
                store(carried_at(column, row), samples_of<filtered, carried>(centres[row], radius_y_ + row));
        }
    }

    /// Filters one cell vertically, applying the horizontal border. It reads no byte outside the pixel.
    PIXWELD_DEVICE void filter_one(int column, int image_column, int row) const {
        using Folds = AxisFilter<typename Down::Filter>;
        const int x = divide_down(image_column, Widening);
        const int inside = extend(Along::border, x, job_.width);
        const Byte* const source = SourceRun::locate(job_.source, image_column + (inside - x) * Widening, 0);
        const auto input_at = [&](int line) {
            typename Source::template Run<1> run;
            run.bytes.load_part(source + row_offsets()[line], 0, Source::pixel_size);
            return input_of(run.pixel(0), line);
        };
        Pixel<channels> result = input_at(row + radius_y_);
        const bool filled = Along::border == Border::constant && inside != x;
        PIXWELD_UNROLL
        for (int channel = 0; channel < filtered; ++channel)
            result[channel] = filled ? Along::fill(along_, channel) : Folds::start();
        PIXWELD_UNROLL_BY(4)
        for (int tap = 0; tap <= (filled ? -1 : 2 * radius_y_); ++tap) {
            const Pixel<channels> pixel = input_at(row + tap);
            PIXWELD_UNROLL
            for (int channel = 0; channel < filtered; ++channel)
                result[channel] =
                    Folds::fold(result[channel], pixel[channel], Down::filter_constants(down_), tap);
        }
        PIXWELD_UNROLL
        for (int channel = 0; channel < channels; ++channel)
            (channel < filtered ? between_at(column, row) : carried_at(column, row) - filtered)[channel] =
                result[channel];
    }

    /// Runs the horizontal filter. Consecutive threads take consecutive rows, which lie in different banks.
    PIXWELD_DEVICE void filter_rows() const {
        constexpr int columns = Config::run * Widening;
        for_each_item<threads>(Word(width_ + Config::run - 1) / Config::run * row_group, [&](Word item) {
            const int column = item / row_group * columns;
            const int row = item % row_group;
            float results[columns * filtered];
            AxisFilter<typename Along::Filter>::template along<Widening * filtered>(
                between_at(column, row), halo_ - radius_x_, Along::filter_constants(along_), results);

            Bytes<4 * columns * larger(carried, 1)> others;
            if constexpr (carried > 0)
                others.load_shared(reinterpret_cast<const Byte*>(carried_at(column + halo_ * Widening, row)));
            Pixel<Target::channels> pixels[columns];
            PIXWELD_UNROLL
            for (int n = 0; n < columns; ++n) {
                Pixel<channels> pixel;
                PIXWELD_UNROLL
                for (int channel = 0; channel < channels; ++channel) {
                    pixel[channel] = channel < filtered
                                         ? opaque(results[n * filtered + channel])
                                         : from_bits(others.words[n * carried + channel - filtered]);
                }
                pixels[n] = Along::After::apply(pixel, Along::after_constants(along_), nullptr);
            }
            typename Target::template Run<columns> run;
            run.encode([&](int pixel, int channel) { return pixels[pixel][channel]; });
            run.bytes.store_shared(reinterpret_cast<Byte*>(results_of(row)) + column * Target::pixel_size);
        });
    }

    /// Copies the results to the target, with one warp for each row.
    PIXWELD_DEVICE void write(int first) const {
        constexpr int pixel_size = Widening * Target::pixel_size;
        PIXWELD_NO_UNROLL
        for (int row = threadIdx.x / warp_size; row < smaller(job_.rows - first, row_group);
             row += threads / warp_size) {
            store_staged<Config::width * pixel_size>(
                results_of(row),
                job_.target.data + (first + row) * job_.target.pitch + Offset{x_} * pixel_size,
                width_ * pixel_size);
        }
    }

    /// A cell of the intermediate image between the two filters.
    static PIXWELD_DEVICE float* between_at(int column, int row) {
        return shared_memory<float>() + between_start + row * between_stride + column * filtered;
    }
    static PIXWELD_DEVICE float* carried_at(int column, int row) {
        return shared_memory<float>() + carried_start + row * carried_stride + column * carried;
    }
    static PIXWELD_DEVICE Word* results_of(int row) {
        return shared_memory<Word>() + results_start + row * result_stride;
    }

    const StencilJob& job_;
    const float* before_;  ///< The constants of the pointwise chain, and of the two stages.
    const float* down_;
    const float* along_;
    int radius_x_;
    int radius_y_;
    int x_;
    int top_;    ///< The first source row that any result reads.
    int halo_;   ///< The horizontal radius, rounded up so that loads from the tile stay aligned.
    int width_;  ///< The tile's width, clipped to the image.
};

}  // namespace pixweld::device
