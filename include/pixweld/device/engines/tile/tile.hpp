// The tile engine, for chains of wide filters on interleaved images. A block reads a tile with its halo into
// shared memory, and runs the stages on it. Their outputs alternate between the two ends of shared memory,
// and each is smaller than its input by the filter's radius. The block then writes the last output.
#pragma once

#include "pixweld/device/engines/common/block.hpp"
#include "pixweld/device/engines/tile/stage.hpp"
#include "pixweld/device/engines/tile/transfer.hpp"

namespace pixweld::device {

/// How the work is divided among threads. It never changes a result.
template <int Width, int Bands, int Threads, int Run, int Stack, int Piece = 0>
struct TileShape {
    static constexpr int width = Width;
    static constexpr int bands = Bands;  ///< How many of the image's channel groups one tile holds.
    static constexpr int threads = Threads;
    static constexpr int run = Run;  ///< Horizontally adjacent results that a thread sums at once.
    /// Vertically adjacent results that a thread computes at once, for filters that are not sums.
    static constexpr int stack = Stack;
    /// If not 0, the only stage is a dense kernel that is summed row by row. It is applied in pieces of this
    /// many rows, and the tile is read again for each piece.
    static constexpr int piece = Piece;
    static_assert(Width % 4 == 0 && Run % 4 == 0 && row_group % Stack == 0);
};

/// `Before` is a pointwise chain, and `AllStages` the Stages that follow it. Each pixel of the image consists
/// of `Widening` channel groups, each of which is one pixel of `Source` and `Target` and is filtered
/// independently.
template <class Source, int Widening, class Before, class All, class Target, class Layout, class Jobs>
class Tile {
public:
    static constexpr int threads = Layout::threads;
    using Arguments = StencilArguments<Jobs, padded(Before::constant_count) + All::constant_count>;

    static PIXWELD_DEVICE void run(const Arguments& arguments) {
        constexpr Word groups = (Widening + bands - 1) / bands;
        const StencilJob job = arguments.jobs.find(blockIdx.x);
        const auto [column, row] =
            job.place_of(blockIdx.x, (Word(job.width) + Layout::width - 1) / Layout::width * groups);
        const int band = int(column % groups) * bands;
        const int first = int(row) * arguments.tile_rows;
        const int rows = job.rows - first < arguments.tile_rows ? job.rows - first : arguments.tile_rows;
        const int x = int(column / groups) * Layout::width;
        const int y = job.first_row + first;
        // The last tile across the channel groups overlaps the one before it, and writes the same bytes
        // there.
        const Place place = {job, band + bands > Widening ? Widening - bands : band, rows,
                             arguments.shared_floats};

        wait_for_earlier_kernels();
        if constexpr (Before::shared_count > 0) {
            Before::prepare(arguments.constants, shared_memory<float>());
            __syncthreads();
        }
        const float* constants = arguments.constants + padded(Before::constant_count);
        const FirstPlanes planes = {shared_memory<float>() + Before::shared_count,
                                    x - All::reach_x(constants), y - All::reach_y(constants),
                                    Layout::width + 2 * All::reach_x(constants),
                                    rows_for<All>(rows, constants)};
        if constexpr (Layout::piece > 0) {
            run_in_pieces(place, planes, arguments.constants, constants);
        } else {
            read(place, planes, arguments.constants);
            if (band == 0)
                Reader::template ask_for<Layout::width>(
                    job, x, Word(y) + All::reach_y(constants) + arguments.rows_ahead, rows);
            run_stages<All, false, true, true>(place, planes, constants);
        }
    }

private:
    static constexpr int bands = Layout::bands;
    using Reader = TileTransfer<Source, Widening, bands, threads>;
    using Writer = TileTransfer<Target, Widening, bands, threads>;
    using FirstPlanes =
        Planes<bands, channels_after<Before, Source::channels>, Layout::width + 2 * All::radius_x>;

    struct Place {
        const StencilJob& job;
        int band;
        int rows;
        int shared_floats;
    };

    static PIXWELD_DEVICE void read(const Place& place, const FirstPlanes& planes, const float* constants) {
        Reader::template read<Before, All::border_x, All::border_y>(place.job, place.band, planes, constants,
                                                                    shared_memory<float>());
    }

    /// The input rows that the stages `Later` need in order to compute `rows` rows.
    template <class Later>
    static PIXWELD_DEVICE int rows_for(int rows, const float* constants) {
        if constexpr (Later::empty) {
            return rows;
        } else {
            using First = typename Later::First;
            return next_multiple(rows_for<typename Later::Rest>(rows, constants + First::constant_count),
                                 row_group) +
                   2 * First::Filter::reach_y(First::of_filter(constants));
        }
    }

    /// Planes that cover `input` without a margin of `across` and `down`, placed at the end or the start of
    /// shared memory.
    template <class Result, bool AtEnd, class Input>
    static PIXWELD_DEVICE Result inside(const Place& place, const Input& input, int across, int down,
                                        int rows) {
        const int size = tile_floats(bands * Result::channels, Result::width, rows);
        return {shared_memory<float>() + (AtEnd ? place.shared_floats - size : Before::shared_count),
                input.x + across, input.y + down, input.columns - 2 * across, rows};
    }

    template <class Own, bool AsReadAcross, bool AsReadDown, class Input>
    static PIXWELD_DEVICE void put_border(const Place& place, const Input& input, const float* constants) {
        input.template put_border<Own, threads, Own::needs_border(Own::Filter::radius_x, AsReadAcross),
                                  Own::needs_border(Own::Filter::radius_y, AsReadDown)>(place.job, constants);
    }

    template <class Later, bool AtEnd, bool AsReadAcross, bool AsReadDown, class Input>
    static PIXWELD_DEVICE void run_stages(const Place& place, const Input& input, const float* constants) {
        using Own = typename Later::First;
        using Filter = typename Own::Filter;
        using After = typename Own::After;
        using Rest = typename Later::Rest;
        using Output = Planes<bands, Input::channels, Input::width - 2 * Filter::radius_x>;
        constexpr bool across = AsReadAcross && Filter::radius_x == 0;
        constexpr bool down = AsReadDown && Filter::radius_y == 0;

        __syncthreads();
        put_border<Own, AsReadAcross, AsReadDown>(place, input, constants);
        const float* own = Own::of_filter(constants);
        const float* later = constants + Own::constant_count;
        const auto output =
            inside<Output, !AtEnd>(place, input, Filter::reach_x(own), Filter::reach_y(own),
                                   next_multiple(rows_for<Rest>(place.rows, later), row_group));
        static_assert(!Filter::searches || is_same<Later, All>, "only the first input has room to be sliced");
        TileStage<Own, Layout, Input, Output, false, Filter::searches>::run(input, output, own);

        if constexpr (Rest::empty) {
            __syncthreads();
            Writer::template write<After>(place.job, place.band, output, place.rows,
                                          Own::of_after(constants));
        } else if constexpr (is_same<After, Chain<>>) {
            run_stages<Rest, !AtEnd, across, down>(place, output, later);
        } else {
            using Changed = Planes<bands, channels_after<After, Input::channels>, Output::width>;
            const auto changed = inside<Changed, AtEnd>(place, output, 0, 0, output.rows);
            __syncthreads();
            for_each_item<threads>(output.rows * Output::quads, [&](Word item) {
                const int column = item % Output::quads * 4;
                const int row = item / Output::quads;
                changed.template store<After, Input::channels>(column, row, output.load(column, row),
                                                               Own::of_after(constants), nullptr);
            });
            run_stages<Rest, AtEnd, across, down>(place, changed, later);
        }
    }

    static PIXWELD_DEVICE void run_in_pieces(const Place& place, FirstPlanes input, const float* before,
                                             const float* constants) {
        using Own = typename All::First;
        using Filter = typename Own::Filter;
        using Output = Planes<bands, FirstPlanes::channels, Layout::width>;
        static_assert(All::Rest::empty && Filter::by_rows);
        const auto output = inside<Output, true>(place, input, Filter::radius_x, Filter::radius_y,
                                                 next_multiple(place.rows, row_group));
        PIXWELD_NO_UNROLL
        for (int first = 0; first < Filter::height; first += Layout::piece, input.y += Layout::piece) {
            input.rows = output.rows +
                         (Filter::height - first < Layout::piece ? Filter::height - first : Layout::piece) -
                         1;
            read(place, input, before);
            __syncthreads();
            put_border<Own, true, true>(place, input, constants);
            TileStage<Own, Layout, FirstPlanes, Output>::run(input, output, Own::of_filter(constants));
            __syncthreads();
        }
        Writer::template write<typename Own::After>(place.job, place.band, output, place.rows,
                                                    Own::of_after(constants));
    }
};

}  // namespace pixweld::device
