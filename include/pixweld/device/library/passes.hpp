// Implements `compute` in shared memory: runs a range of a plan's primitives from one tile to another, with
// the tile engine's stages. All threads of the block call it together, and it ends with a barrier.
#pragma once

#include "pixweld/device/engines/tile/stage.hpp"
#include "pixweld/device/library/steps/custom.hpp"
#include "pixweld/device/library/tiles.hpp"

namespace pixweld::kernels::detail {

/// The Chain of the pointwise primitives from `Begin` on.
template <class Plan, int Begin, int... N>
device::Chain<typename PrimitiveOf<Plan, Begin + N>::Operation...> chain_from(
    std::integer_sequence<int, N...>);

/// The pointwise primitives from `Begin` up to `End`: their Chain, whether any calls the user's code, and the
/// offset of their constants.
template <class Plan, int Begin, int End>
struct Operations {
    using Type = decltype(chain_from<Plan, Begin>(std::make_integer_sequence<int, End - Begin>()));
    static constexpr bool custom =
        std::any_of(Plan::primitives.begin() + Begin, Plan::primitives.begin() + End,
                    [](const PrimitiveInfo& info) { return info.custom; });
    static constexpr int constants = constants_before(Plan::primitives, Begin);
};

/// The region of tile `N` that a block needs in order to compute the region `last` of tile `Last`. For the
/// numbering see geometry.hpp.
template <class Plan, int N, int Last>
PIXWELD_DEVICE Region region_before(const Region& last, const float* constants) {
    if constexpr (N == Last) {
        return last;
    } else {
        using Primitive = PrimitiveOf<Plan, N>;
        const Region after = region_before<Plan, N + 1, Last>(last, constants);
        if constexpr (Primitive::info.kind == Kind::pointwise || Primitive::info.kind == Kind::stencil) {
            constexpr int across = Primitive::info.halo_x, down = Primitive::info.halo_y;
            return after.grown(across, down);
        } else {
            return Primitive::before(after, constants + constants_offset<Plan, N>);
        }
    }
}

/// Makes the tile engine apply a Line like any other filter, around each result's centre, instead of with its
/// faster sums.
template <class Filter>
struct Centred : Filter {
    static constexpr bool line = false;
};

/// Whether the filter is a Line whose radius is a run-time value.
template <class Filter>
inline constexpr bool has_variable_radius = false;
template <int RadiusX, int RadiusY>
inline constexpr bool has_variable_radius<device::Line<RadiusX, RadiusY, /*Exact=*/false>> = true;

template <class Plan>
class Passes {
    /// The members of a TileShape that TileStage reads.
    struct Config {
        static constexpr int threads = Plan::threads, run = 8, stack = stacked_rows, piece = 0;
    };

    template <int N>
    using PlanesAt = device::Planes<1, layout_of<Plan, N>.channels, layout_of<Plan, N>.columns>;

    /// The part of a region whose cells hold real values.
    template <int N>
    static PIXWELD_DEVICE Region meaningful(const Region& region) {
        constexpr bool wraps = layout_of<Plan, N>.wraps;
        return wraps ? region : region.inside();
    }

    /// Runs the pointwise primitives from `Begin` up to `End`. The user's code sees only cells with real
    /// values, so it goes pixel by pixel. All other chains take four pixels at once.
    template <int Begin, int End>
    static PIXWELD_DEVICE void pointwise(const PlanesAt<Begin>& input, const PlanesAt<End>& output,
                                         const Region& region, const float* constants) {
        using Range = Operations<Plan, Begin, End>;
        constants += Range::constants;
        if constexpr (Range::custom) {
            for_each_pixel<Plan::threads>(meaningful<End>(region), [&](int x, int y) {
                put_pixel(output, x, y, Range::Type::apply(pixel_at(input, x, y), constants, nullptr));
            });
        } else {
            constexpr Word quads = PlanesAt<End>::quads;
            device::for_each_item<Plan::threads>(quads * region.rows, [&](Word item) {
                const int column = item % quads * 4, row = item / quads;
                output.template store<typename Range::Type, PlanesAt<Begin>::channels>(
                    column, row, input.load(column, row), constants, nullptr);
            });
        }
    }

    /// Fills in the border of stencil `N`, and applies it.
    template <int N>
    static PIXWELD_DEVICE void filter(PlanesAt<N> input, PlanesAt<N + 1> output, const Region& region,
                                      const float* constants) {
        using Stage = typename PrimitiveOf<Plan, N>::Stage;
        using Filter = typename Stage::Filter;
        constexpr int radius_x = Filter::radius_x, radius_y = Filter::radius_y;
        if constexpr (Stage::border != Border::wrap) {
            device::StencilJob job = {};
            job.width = region.image.width;
            job.height = region.image.height;
            input.template put_border<Stage, Plan::threads, (radius_x > 0), (radius_y > 0)>(job, constants);
        }
        constants = Stage::filter_constants(constants);
        if constexpr (is_custom<Plan, N>) {
            for_each_pixel<Plan::threads>(meaningful<N + 1>(region), [&](int x, int y) {
                const Neighbors<PlanesAt<N>::channels> neighbors(input.cell(0, 0, x - input.x, y - input.y),
                                                                 input.stride, 4 * input.quads, radius_x,
                                                                 radius_y);
                put_pixel(output, x, y,
                          call<typename Filter::Functor, PlanesAt<N + 1>::channels>(constants, neighbors));
            });
        } else {
            constexpr int multiple = PrimitiveOf<Plan, N>::info.row_multiple;
            output.rows = device::next_multiple(output.rows, multiple);
            input.rows = output.rows + 2 * radius_y;
            if constexpr (has_variable_radius<Filter>) {
                // The faster sums assume that the first window starts at the tile's first cell, which needs
                // the full radius.
                if (Filter::actual_radius(constants) != radius_x + radius_y) {
                    return device::TileStage<device::Stage<Centred<Filter>, Stage::count, Stage::border>,
                                             Config, PlanesAt<N>, PlanesAt<N + 1>>::run(input, output,
                                                                                        constants);
                }
            }
            constexpr bool in_quads = !Filter::line && !Filter::dense && !Filter::uses_whole_pixels &&
                                      radius_x <= 2 && radius_y <= 2;
            device::TileStage<Stage, Config, PlanesAt<N>, PlanesAt<N + 1>, in_quads>::run(input, output,
                                                                                          constants);
        }
    }

public:
    /// Runs the passes from `Index` on. `buffers` is indexed by Buffer, and `last` is the region of tile
    /// `End`.
    template <int Begin, int End, int Index = 0>
    static PIXWELD_DEVICE void run(float* const (&buffers)[4], const Region& last, const float* constants) {
        if constexpr (Index < schedule_for<Plan, Begin, End>.count) {
            constexpr Pass pass = schedule_for<Plan, Begin, End>.passes[Index];
            const Region before = region_before<Plan, pass.begin, End>(last, constants);
            const Region after = region_before<Plan, pass.end, End>(last, constants);
            const PlanesAt<pass.begin> input = {buffers[int(pass.from)], before.x, before.y, before.columns,
                                                before.rows};
            const PlanesAt<pass.end> output = {buffers[int(pass.to)], after.x, after.y, after.columns,
                                               after.rows};
            if constexpr (pass.kind == Kind::pointwise) {
                pointwise<pass.begin, pass.end>(input, output, after, constants);
            } else if constexpr (pass.kind == Kind::stencil) {
                filter<pass.begin>(input, output, after, constants + constants_offset<Plan, pass.begin>);
            } else {
                PrimitiveOf<Plan, pass.begin>::template run<Plan::threads>(
                    input, output, after, constants + constants_offset<Plan, pass.begin>);
            }
            __syncthreads();
            run<Begin, End, Index + 1>(buffers, last, constants);
        }
    }
};

}  // namespace pixweld::kernels::detail
