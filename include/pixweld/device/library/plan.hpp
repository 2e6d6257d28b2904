// Plan derives everything that follows from a Weld's template arguments: its primitives, tile size, block
// size and shared memory. It runs at compile time, and reports a wrong composition with one static_assert.
#pragma once

#include "pixweld/device/library/conversions.hpp"
#include "pixweld/device/library/options.hpp"
#include "pixweld/device/library/tuning.hpp"

namespace pixweld::kernels::detail {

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

template <Role Which, class... Parts>
using PartsOf = decltype((List<>() + ... + Either<role_of<Parts>() == Which, List<Parts>, List<>>()));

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

template <class... Sources, class... Targets>
constexpr TileRequirements needs_of(List<Sources...>, List<Targets...>) {
    int group = 4;
    ((group = std::lcm(group, Sources::group)), ...);
    ((group = std::lcm(group, Targets::group)), ...);
    return {group,
            std::max({Targets::Storage::down...}),
            std::max({chroma_halo<Targets, false>...}),
            std::max({chroma_halo<Targets, true>...}),
            std::max({Sources::channels..., Targets::channels...}),
            std::max({Targets::Storage::run_size(0, group)...})};
}

template <class... Recipes>
constexpr std::array<int, sizeof...(Recipes)> counts_of(List<Recipes...>) {
    return {Recipes::count...};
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

enum class Mistake { none, part, repeated, threads, registers, wrap, tile, register_room, shared_room };

template <class... Parts>
struct Plan {
private:
    template <Role Which, class Default>
    using Chosen = FirstOr<PartsOf<Which, Parts...>, Default>;
    template <Role Which>
    static constexpr int given = length(PartsOf<Which, Parts...>());

    using GivenTargets = typename Chosen<Role::to, To<Rgb24>>::List;
    using GivenSources =
        Either<given<Role::from> == 0, GivenTargets, typename Chosen<Role::from, From<>>::List>;
    static constexpr bool has_formats = are_formats(GivenSources()) && are_formats(GivenTargets());
    using Sources = Either<has_formats, GivenSources, List<Rgb24>>;

public:
    using Steps = PartsOf<Role::step, Parts...>;
    using SourceFormat = typename Sources::template At<0>;
    using Recipes = typename Lowering<Recipe<MeaningOf<SourceFormat>>, Steps>::Recipes;
    static constexpr int step_count = length(Steps());
    using Whole = typename Recipes::template At<step_count>;
    using Targets = Either<has_formats && (given<Role::to> > 0), GivenTargets,
                           List<DefaultTarget<SourceFormat, typename Whole::Result>>>;
    template <int Count>
    using MeaningAfter = typename Recipes::template At<Count>::Result;
    using Gpu = Chosen<Role::architecture, Architecture<75>>;

    static constexpr int count = Whole::count;
    static constexpr auto infos = Whole::infos;
    /// The index of the level before each step, and after the last.
    static constexpr auto starts = counts_of(Recipes());
    static constexpr bool keep = given<Role::keeping> > 0;

    static constexpr TileRequirements needs = [] {
        TileRequirements all = needs_of(Sources(), Targets());
        for (const PrimitiveInfo& info : infos) all.channels = std::max(all.channels, info.channels);
        return all;
    }();

    static constexpr bool is_pointwise =
        needs.halo_x + needs.halo_y == 0 &&
        std::all_of(infos.begin(), infos.end(),
                    [](const PrimitiveInfo& info) { return info.kind == Kind::pointwise; });
    static constexpr bool in_registers = is_pointwise && !is_same<Chosen<Role::placement, void>, InShared>;

private:
    static constexpr Levels<count> levels_for(Extent tile) {
        return levels_of(
            infos, SourceFormat::channels,
            {0, tile.width + 2 * needs.halo_x, tile.height + 2 * needs.halo_y, needs.halo_x, needs.halo_y});
    }

    /// The scratch floats that suffice both for all steps in one call and for any single step.
    static constexpr int scratch_for(const Levels<count>& all) {
        int floats = schedule_of(infos, all, 0, count, keep).scratch_floats();
        for (int step = 0; step < step_count; ++step)
            floats = std::max(floats,
                              schedule_of(infos, all, starts[step], starts[step + 1], keep).scratch_floats());
        return floats;
    }

    static constexpr TileCost cost_of(Extent tile) {
        const Levels<count> all = levels_for(tile);
        TileCost tile_cost = {4 * (Offset{all[0].floats()} + all[count].floats() + scratch_for(all)), 0};
        for (int n = 0; n <= count; ++n) {
            if (n == 0 || n == count || infos[n - 1].kind != Kind::pointwise)
                tile_cost.cells += (all[n].columns + cells_per_row) * all[n].stored_rows;
        }
        return tile_cost;
    }

    using GivenTile = Chosen<Role::tile_size, Tiling<0, 0>>;
    static constexpr int given_threads = Chosen<Role::threads, Threads<register_threads>>::count;
    static constexpr bool threads_suit =
        given_threads >= 32 && given_threads <= 1024 && given_threads % 32 == 0;
    static constexpr bool tile_suits = GivenTile::width >= 1 && GivenTile::height >= 1 &&
                                       GivenTile::width <= 2048 && GivenTile::height <= 2048 &&
                                       GivenTile::width % needs.group == 0 &&
                                       GivenTile::height % needs.down == 0;

    static constexpr Extent tile = [] {
        if (tile_suits) return Extent{GivenTile::width, GivenTile::height};
        if (in_registers) return register_tile(needs, threads_suit ? given_threads : register_threads);
        return shared_tile(needs, Gpu::shared_bytes, cost_of);
    }();
    static constexpr long long bytes = in_registers ? 0 : cost_of(tile).bytes;

public:
    static constexpr int tile_width = tile.width, tile_height = tile.height;
    static constexpr int threads = given<Role::threads> > 0 && threads_suit ? given_threads
                                   : in_registers                           ? register_threads
                                                  : shared_threads(tile, int(std::min(bytes, 1LL << 20)));
    static constexpr Levels<count> levels = levels_for(tile);
    static constexpr int scratch_floats = in_registers ? 0 : scratch_for(levels);
    static constexpr int shared_limit = Gpu::shared_bytes;

    static constexpr Halo halo_of(int step) {
        Level level = {};
        for (int n = starts[step + 1] - 1; n >= starts[step]; --n) level = level.before(infos[n]);
        return {level.halo_x, level.halo_y, level.halo_x, level.halo_y};
    }

    // In registers, each thread holds `units` blocks of pixels, each `run` wide and `unit_rows` tall.
    static constexpr int run = register_run(needs, tile_width), unit_rows = needs.down;
    static constexpr int units = (tile_width / run * (tile_height / unit_rows) + threads - 1) / threads;

    static constexpr Mistake mistake =
        given<Role::none> > 0 || !has_formats ? Mistake::part
        : std::max({given<Role::from>, given<Role::to>, given<Role::tile_size>, given<Role::threads>,
                    given<Role::architecture>, given<Role::placement>}) > 1
            ? Mistake::repeated
        : !threads_suit                                                        ? Mistake::threads
        : !is_pointwise && is_same<Chosen<Role::placement, void>, InRegisters> ? Mistake::registers
        : !wraps_come_first(infos)                                             ? Mistake::wrap
        : given<Role::tile_size> > 0 && !tile_suits                            ? Mistake::tile
        : in_registers && units > 1 && units* run* unit_rows* needs.channels > max_register_samples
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
inline constexpr Level level_of = Plan::levels[N];
template <class Plan, int N>
inline constexpr int start_of = Plan::starts[N];
template <class Plan, int N>
inline constexpr int constants_of = constants_before(Plan::infos, N);
template <class Plan, int N>
inline constexpr bool is_custom = Plan::infos[N].custom;
template <class Plan, int Begin, int End>
inline constexpr auto schedule_for = schedule_of(Plan::infos, Plan::levels, Begin, End, Plan::keep);
template <class Plan, int N>
using PrimitiveOf = typename Plan::Whole::Sequence::template At<N>;

}  // namespace pixweld::kernels::detail
