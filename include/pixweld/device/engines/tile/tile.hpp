// The tile engine, for chains of wide filters on interleaved images. A block reads a tile with its halo into
// shared memory, and runs the stages on it. Their outputs alternate between the two ends of shared memory,
// and each is smaller than its input by the filter's radius. The block then writes the last output.
#pragma once

#include "pixweld/device/engines/common/block.hpp"
#include "pixweld/device/engines/tile/stage.hpp"
#include "pixweld/device/engines/tile/transfer.hpp"

namespace pixweld::device {

/// How the work is divided among threads. It never changes a result.
template <int Width, int ChannelGroups, int Threads, int Run, int Stack, int Piece = 0>
struct TileShape {
    static constexpr int width = Width;
    static constexpr int channel_groups =
        ChannelGroups;  ///< How many of the image's channel groups one tile holds.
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
template <class Source, int Widening, class Before, class AllStages, class Target, class Config, class Jobs>
class Tile {
public:
    static constexpr int threads = Config::threads;
    using Arguments = StencilArguments<Jobs, padded(Before::constant_count) + AllStages::constant_count>;

    static PIXWELD_DEVICE void run(const Arguments& arguments) {
        // The tiles that it takes to cover all channel groups at one position.
        constexpr Word tiles_deep = (Widening + channel_groups - 1) / channel_groups;
        const StencilJob job = arguments.jobs.find(blockIdx.x);
        const auto [column, row] =
            job.place_of(blockIdx.x, (Word(job.width) + Config::width - 1) / Config::width * tiles_deep);
        const int channel_group = int(column % tiles_deep) * channel_groups;
        const int first = int(row) * arguments.tile_rows;
        const int rows = job.rows - first < arguments.tile_rows ? job.rows - first : arguments.tile_rows;
        const int x = int(column / tiles_deep) * Config::width;
        const int y = job.first_row + first;
        // The last tile across the channel groups overlaps the one before it, and writes the same bytes
        // there.
        const Place place = {
            job, channel_group + channel_groups > Widening ? Widening - channel_groups : channel_group, rows,
            arguments.shared_floats};

        wait_for_earlier_kernels();
        if constexpr (Before::shared_count > 0) {
            Before::prepare(arguments.constants, shared_memory<float>());
            __syncthreads();
        }
        const float* constants = arguments.constants + padded(Before::constant_count);
        const FirstPlanes planes = {
            shared_memory<float>() + Before::shared_count, x - AllStages::actual_radius_x(constants),
            y - AllStages::actual_radius_y(constants),
            Config::width + 2 * AllStages::actual_radius_x(constants), rows_for<AllStages>(rows, constants)};
        if constexpr (Config::piece > 0) {
            run_in_pieces(place, planes, arguments.constants, constants);
        } else {
            read(place, planes, arguments.constants);
            if (channel_group == 0)
                Reader::template prefetch_tile<Config::width>(
                    job, x, Word(y) + AllStages::actual_radius_y(constants) + arguments.rows_ahead, rows);
            run_stages<AllStages, /*AtEnd=*/false, /*AsReadAcross=*/true, /*AsReadDown=*/true>(place, planes,
                                                                                               constants);
        }
    }

private:
    static constexpr int channel_groups = Config::channel_groups;
    using Reader = TileTransfer<Source, Widening, channel_groups, threads>;
    using Writer = TileTransfer<Target, Widening, channel_groups, threads>;
    using FirstPlanes = Planes<channel_groups, channels_after<Before, Source::channels>,
                               Config::width + 2 * AllStages::radius_x>;

    /// The part of the job that this block computes.
    struct Place {
        const StencilJob& job;
        int channel_group;  ///< The first of the tile's channel groups.
        int rows;           ///< The rows of the result that the block writes.
        int shared_floats;
    };

    static PIXWELD_DEVICE void read(const Place& place, const FirstPlanes& planes, const float* constants) {
        Reader::template read<Before, AllStages::border_x, AllStages::border_y>(
            place.job, place.channel_group, planes, constants, shared_memory<float>());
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
                   2 * First::Filter::actual_radius_y(First::filter_constants(constants));
        }
    }

    /// Planes that cover `input` without a margin of `across` and `down`, placed at the end or the start of
    /// shared memory.
    template <class Result, bool AtEnd, class Input>
    static PIXWELD_DEVICE Result inside(const Place& place, const Input& input, int across, int down,
                                        int rows) {
        const int size = tile_floats(channel_groups * Result::channels, Result::width, rows);
        return {shared_memory<float>() + (AtEnd ? place.shared_floats - size : Before::shared_count),
                input.x + across, input.y + down, input.columns - 2 * across, rows};
    }

    template <class ThisStage, bool AsReadAcross, bool AsReadDown, class Input>
    static PIXWELD_DEVICE void put_border(const Place& place, const Input& input, const float* constants) {
        input.template put_border<ThisStage, threads,
                                  ThisStage::needs_border(ThisStage::Filter::radius_x, AsReadAcross),
                                  ThisStage::needs_border(ThisStage::Filter::radius_y, AsReadDown)>(
            place.job, constants);
    }

    /// Runs the stages `Later` on `input`, and writes the result. `AtEnd` says that `input` is at the end of
    /// shared memory. For `AsReadAcross` and `AsReadDown` see `still_as_read` in Stage::needs_border.
    template <class Later, bool AtEnd, bool AsReadAcross, bool AsReadDown, class Input>
    static PIXWELD_DEVICE void run_stages(const Place& place, const Input& input, const float* constants) {
        using ThisStage = typename Later::First;
        using Filter = typename ThisStage::Filter;
        using After = typename ThisStage::After;
        using Rest = typename Later::Rest;
        using Output = Planes<channel_groups, Input::channels, Input::width - 2 * Filter::radius_x>;
        constexpr bool across = AsReadAcross && Filter::radius_x == 0;
        constexpr bool down = AsReadDown && Filter::radius_y == 0;

        __syncthreads();
        put_border<ThisStage, AsReadAcross, AsReadDown>(place, input, constants);
        const float* own = ThisStage::filter_constants(constants);
        const float* later = constants + ThisStage::constant_count;
        const auto output =
            inside<Output, !AtEnd>(place, input, Filter::actual_radius_x(own), Filter::actual_radius_y(own),
                                   next_multiple(rows_for<Rest>(place.rows, later), row_group));
        static_assert(!Filter::searches || is_same<Later, AllStages>,
                      "only the first input has room to be sliced");
        TileStage<ThisStage, Config, Input, Output, /*InQuads=*/false, Filter::searches>::run(input, output,
                                                                                              own);

        if constexpr (Rest::empty) {
            __syncthreads();
            Writer::template write<After>(place.job, place.channel_group, output, place.rows,
                                          ThisStage::after_constants(constants));
        } else if constexpr (is_same<After, Chain<>>) {
            run_stages<Rest, !AtEnd, across, down>(place, output, later);
        } else {
            using Changed = Planes<channel_groups, channels_after<After, Input::channels>, Output::width>;
            const auto changed = inside<Changed, AtEnd>(place, output, 0, 0, output.rows);
            __syncthreads();
            for_each_item<threads>(output.rows * Output::quads, [&](Word item) {
                const int column = item % Output::quads * 4;
                const int row = item / Output::quads;
                changed.template store<After, Input::channels>(
                    column, row, output.load(column, row), ThisStage::after_constants(constants), nullptr);
            });
            run_stages<Rest, AtEnd, across, down>(place, changed, later);
        }
    }

    /// Applies a dense kernel a few of its rows at a time: see TileShape::piece.
    static PIXWELD_DEVICE void run_in_pieces(const Place& place, FirstPlanes input, const float* before,
                                             const float* constants) {
        using ThisStage = typename AllStages::First;
        using Filter = typename ThisStage::Filter;
        using Output = Planes<channel_groups, FirstPlanes::channels, Config::width>;
        static_assert(AllStages::Rest::empty && Filter::by_rows);
        const auto output = inside<Output, /*AtEnd=*/true>(place, input, Filter::radius_x, Filter::radius_y,
                                                           next_multiple(place.rows, row_group));
        PIXWELD_NO_UNROLL
        for (int first = 0; first < Filter::height; first += Config::piece, input.y += Config::piece) {
            input.rows = output.rows +
                         (Filter::height - first < Config::piece ? Filter::height - first : Config::piece) -
                         1;
            read(place, input, before);
            __syncthreads();
            put_border<ThisStage, /*AsReadAcross=*/true, /*AsReadDown=*/true>(place, input, constants);
            TileStage<ThisStage, Config, FirstPlanes, Output>::run(input, output,
                                                                   ThisStage::filter_constants(constants));
            __syncthreads();
        }
        Writer::template write<typename ThisStage::After>(place.job, place.channel_group, output, place.rows,
                                                          ThisStage::after_constants(constants));
    }
};

}  // namespace pixweld::device
