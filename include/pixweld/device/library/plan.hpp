// Plan derives everything that follows from a Weld's template arguments: its primitives, tile size, block
// size and shared memory. It runs at compile time, and reports a wrong composition with one static_assert.
#pragma once

#include "pixweld/device/library/conversions.hpp"
#include "pixweld/device/library/options.hpp"
#include "pixweld/device/library/tuning.hpp"

namespace pixweld::kernels::detail {

/// A base with a member called `lower`, for Probe.
struct NamesLower {
    int lower;
};

/// Detects a step. `Probe::lower` is ambiguous exactly if `Part` has a `lower`. Testing a call instead would
/// compile the step.
template <class Part>
struct Probe : Part, NamesLower {};

template <class Part>
concept IsStep = std::is_class_v<Part> && !std::is_final_v<Part> && !requires {
    &Probe<Part>::lower;
};

template <class Part>
constexpr Role role_of() {
    if constexpr (requires { Part::role; }) {
        return Part::role;
    } else {
        return IsStep<Part> ? Role::step : Role::none;
    }
}

/// The List of the `Parts` that have the role `Which`, in their order.
template <Role Which, class... Parts>
using PartsWithRole = decltype((List<>() + ... + Either<role_of<Parts>() == Which, List<Parts>, List<>>()));

/// The first type of the List `Given`, or `Default` if that is empty.
template <class Given, class Default>
using FirstOr = typename decltype(Given() + List<Default>())::template At<0>;

template <class... Types>
constexpr int length(List<Types...>) {
    return sizeof...(Types);
}

/// Lists the type of the recipe before each step, and after the last.
template <class Image, class Steps>
struct Lowering {
    using Recipes = List<Image>;
};
template <class Image, class Step, class... Later>
struct Lowering<Image, List<Step, Later...>> {
    using Next = decltype(std::declval<const Step&>().lower(std::declval<const Image&>()));
    using Recipes = decltype(List<Image>() + typename Lowering<Next, List<Later...>>::Recipes());
};

template <class... Formats>
constexpr bool are_formats(List<Formats...>) {
    return sizeof...(Formats) > 0 && (IsFormat<Formats> && ...);
}

/// What the source and target formats require of a tile. The steps are not yet counted.
template <class... Sources, class... Targets>
constexpr TileRequirements format_requirements(List<Sources...>, List<Targets...>) {
    int group = 4;
    ((group = std::lcm(group, Sources::group)), ...);
    ((group = std::lcm(group, Targets::group)), ...);
    return {group,
            std::max({Targets::Storage::down...}),
            std::max({chroma_halo<Targets, /*Down=*/false>...}),
            std::max({chroma_halo<Targets, /*Down=*/true>...}),
            std::max({Sources::channels..., Targets::channels...}),
            std::max({Targets::Storage::run_size(0, group)...})};
}

template <class... Recipes>
constexpr std::array<int, sizeof...(Recipes)> primitive_counts(List<Recipes...>) {
    return {Recipes::primitive_count...};
}

/// The target format if there is no To<>: the source's format, or an interleaved one if the steps change the
/// channels or the alpha.
template <class Source, class Result>
using DefaultTarget =
    Either<Source::channels == Result::channels && Source::alpha == Result::alpha, Source,
           With<Interleaved<Either<!is_same<typename Source::Sample, void>, typename Source::Sample,
                                   Either<(Source::white > 255), U16, U8>>,
                            Result::channels>,
                Result::alpha>>;

/// What is wrong with a Weld. Each value has its static_assert at the end of Plan.
enum class Mistake { none, part, repeated, threads, registers, wrap, tile, register_room, shared_room };

template <class... Parts>
struct Plan {
private:
    /// The Weld's option with the role `Which`, or `Default` if it has none.
    template <Role Which, class Default>
    using OptionOr = FirstOr<PartsWithRole<Which, Parts...>, Default>;
    /// How many of the Weld's template arguments have the role `Which`.
    template <Role Which>
    static constexpr int count_with_role = length(PartsWithRole<Which, Parts...>());

    using GivenTargets = typename OptionOr<Role::to, To<Rgb24>>::List;
    using GivenSources =
        Either<count_with_role<Role::from> == 0, GivenTargets, typename OptionOr<Role::from, From<>>::List>;
    static constexpr bool has_formats = are_formats(GivenSources()) && are_formats(GivenTargets());
    /// Invalid formats are replaced by Rgb24, so that they cause no further errors.
    using Sources = Either<has_formats, GivenSources, List<Rgb24>>;

public:
    using Steps = PartsWithRole<Role::step, Parts...>;
    using SourceFormat = typename Sources::template At<0>;
    using Recipes = typename Lowering<Recipe<SampleTraitsOf<SourceFormat>>, Steps>::Recipes;
    static constexpr int step_count = length(Steps());
    /// The recipe after all steps.
    using FinalRecipe = typename Recipes::template At<step_count>;
    using Targets = Either<has_formats && (count_with_role<Role::to> > 0), GivenTargets,
                           List<DefaultTarget<SourceFormat, typename FinalRecipe::Result>>>;
    /// The SampleTraits after the first `Count` steps.
    template <int Count>
    using SampleTraitsAfter = typename Recipes::template At<Count>::Result;
    using Gpu = OptionOr<Role::architecture, Architecture<75>>;

    static constexpr int primitive_count = FinalRecipe::primitive_count;
    static constexpr auto primitives = FinalRecipe::primitives;
    /// The index of each step's first primitive, followed by the number of all primitives.
    static constexpr auto first_primitives = primitive_counts(Recipes());
    static constexpr bool must_keep_input = count_with_role<Role::keep_input> > 0;

    static constexpr TileRequirements requirements = [] {
        TileRequirements all = format_requirements(Sources(), Targets());
        for (const PrimitiveInfo& info : primitives) all.channels = std::max(all.channels, info.channels);
        return all;
    }();

    /// Whether no primitive and no target's chroma needs a neighbour, so that tiles could be in registers.
    static constexpr bool is_pointwise =
        requirements.halo_x + requirements.halo_y == 0 &&
        std::all_of(primitives.begin(), primitives.end(),
                    [](const PrimitiveInfo& info) { return info.kind == Kind::pointwise; });
    static constexpr bool in_registers = is_pointwise && !is_same<OptionOr<Role::placement, void>, InShared>;

private:
    /// The layouts of all tiles if a block computes `tile` pixels of the result.
    static constexpr TileLayouts<primitive_count> layouts_for(Extent tile) {
        return tile_layouts(primitives, SourceFormat::channels,
                            {0, tile.width + 2 * requirements.halo_x, tile.height + 2 * requirements.halo_y,
                             requirements.halo_x, requirements.halo_y});
    }

    /// The scratch floats that suffice both for all steps in one call and for any single step.
    static constexpr int scratch_for(const TileLayouts<primitive_count>& all) {
        int floats = schedule_of(primitives, all, 0, primitive_count, must_keep_input).scratch_floats();
        for (int step = 0; step < step_count; ++step)
            floats = std::max(floats, schedule_of(primitives, all, first_primitives[step],
                                                  first_primitives[step + 1], must_keep_input)
                                          .scratch_floats());
        return floats;
    }

    /// The shared memory of Weld::Memory, and the cells that are read, filtered or written, for one tile
    /// size.
    static constexpr TileCost cost_of(Extent tile) {
        const TileLayouts<primitive_count> all = layouts_for(tile);
        TileCost tile_cost = {
            4 * (Offset{all[0].floats()} + all[primitive_count].floats() + scratch_for(all)), 0};
        for (int n = 0; n <= primitive_count; ++n) {
            if (n == 0 || n == primitive_count || primitives[n - 1].kind != Kind::pointwise)
                tile_cost.cells += (all[n].columns + cells_per_row) * all[n].stored_rows;
        }
        return tile_cost;
    }

    using GivenTile = OptionOr<Role::tile_size, Tiling<0, 0>>;
    static constexpr int given_threads = OptionOr<Role::threads, Threads<register_threads>>::count;
    static constexpr bool threads_are_valid =
        given_threads >= 32 && given_threads <= 1024 && given_threads % 32 == 0;
    static constexpr bool tiling_is_valid = GivenTile::width >= 1 && GivenTile::height >= 1 &&
                                            GivenTile::width <= 2048 && GivenTile::height <= 2048 &&
                                            GivenTile::width % requirements.group == 0 &&
                                            GivenTile::height % requirements.down == 0;

    /// The given Tiling if that is valid, and otherwise the default.
    static constexpr Extent tile = [] {
        if (tiling_is_valid) return Extent{GivenTile::width, GivenTile::height};
        if (in_registers)
            return register_tile(requirements, threads_are_valid ? given_threads : register_threads);
        return shared_tile(requirements, Gpu::shared_bytes, cost_of);
    }();
    static constexpr long long bytes = in_registers ? 0 : cost_of(tile).bytes;

public:
    static constexpr int tile_width = tile.width, tile_height = tile.height;
    static constexpr int threads = count_with_role<Role::threads> > 0 && threads_are_valid ? given_threads
                                   : in_registers                                          ? register_threads
                                                  : shared_threads(tile, int(std::min(bytes, 1LL << 20)));
    static constexpr TileLayouts<primitive_count> layouts = layouts_for(tile);
    static constexpr int scratch_floats = in_registers ? 0 : scratch_for(layouts);
    static constexpr int shared_limit = Gpu::shared_bytes;

    /// The halo of one step's primitives.
    static constexpr Halo halo_of(int step) {
        TileLayout layout = {};
        for (int n = first_primitives[step + 1] - 1; n >= first_primitives[step]; --n)
            layout = layout.before(primitives[n]);
        return {layout.halo_x, layout.halo_y, layout.halo_x, layout.halo_y};
    }

    // In registers, each thread holds `units` blocks of pixels, each `run` wide and `unit_rows` tall.
    static constexpr int run = register_run(requirements, tile_width), unit_rows = requirements.down;
    static constexpr int units = (tile_width / run * (tile_height / unit_rows) + threads - 1) / threads;

    static constexpr Mistake mistake =
        count_with_role<Role::none> > 0 || !has_formats ? Mistake::part
        : std::max({count_with_role<Role::from>, count_with_role<Role::to>, count_with_role<Role::tile_size>,
                    count_with_role<Role::threads>, count_with_role<Role::architecture>,
                    count_with_role<Role::placement>}) > 1
            ? Mistake::repeated
        : !threads_are_valid                                                     ? Mistake::threads
        : !is_pointwise && is_same<OptionOr<Role::placement, void>, InRegisters> ? Mistake::registers
        : !wraps_come_first(primitives)                                          ? Mistake::wrap
        : count_with_role<Role::tile_size> > 0 && !tiling_is_valid               ? Mistake::tile
        : in_registers && units > 1 && units* run* unit_rows* requirements.channels > max_register_samples
            ? Mistake::register_room
        : bytes > shared_limit ? Mistake::shared_room
                               : Mistake::none;
    /// Code that depends on an invalid plan reports nothing further, so that one mistake gets one message.
    static constexpr bool valid = mistake == Mistake::none;

    static_assert(mistake != Mistake::part,
                  "pixweld: a Weld is made of steps and options: formats go in From<> and To<>, and functors "
                  "in Pointwise<> or Neighborhood<>");
    static_assert(mistake != Mistake::repeated,
                  "pixweld: an option stands twice in this Weld; several formats go in one From<> or To<>");
    static_assert(mistake != Mistake::threads, "pixweld: Threads<> must be a multiple of 32, up to 1024");
    static_assert(
        mistake != Mistake::registers,
        "pixweld: registers hold no neighbours, but a step has a halo or moves pixels, or the target's "
        "chroma is filtered: leave out InRegisters");
    static_assert(
        mistake != Mistake::wrap,
        "pixweld: a wrapped border cannot follow another border or a step that moves pixels, since a "
        "tile does not have the other side of that image: use two kernels");
    static_assert(mistake != Mistake::tile,
                  "pixweld: the Tiling does not suit the formats' chroma: its width must be a multiple of 4 "
                  "(12 for V210), its height even for a 4:2:0 target, and both from 1 to 2048");
    static_assert(
        mistake != Mistake::register_room,
        "pixweld: the tile is too large for registers: name a smaller Tiling, more Threads, or InShared");
    static_assert(
        mistake != Mistake::shared_room,
        "pixweld: the tiles need more shared memory than the architecture has: name a smaller Tiling, "
        "less halo, or a larger Architecture<>");
};

// A plan's values as constants. Device code may read constants, but may not call host functions, even at
// compile time.
template <class Plan, int N>
inline constexpr TileLayout layout_of = Plan::layouts[N];
/// The index of the first primitive of step `N`.
template <class Plan, int N>
inline constexpr int first_primitive_of = Plan::first_primitives[N];
template <class Plan, int N>
inline constexpr int constants_offset = constants_before(Plan::primitives, N);
template <class Plan, int N>
inline constexpr bool is_custom = Plan::primitives[N].custom;
template <class Plan, int Begin, int End>
inline constexpr auto schedule_for = schedule_of(Plan::primitives, Plan::layouts, Begin, End,
                                                 Plan::must_keep_input);
template <class Plan, int N>
using PrimitiveOf = typename Plan::FinalRecipe::Sequence::template At<N>;

}  // namespace pixweld::kernels::detail
