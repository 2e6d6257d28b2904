// Compile-time checks that the tiles and images passed to a Weld's device calls fit together. Each check
// reports only the call's first mistake, with a static_assert, and returns false so that the call's body is
// not compiled.
#pragma once

#include "pixweld/device/library/transfer.hpp"

namespace pixweld::kernels::detail {

/// Whether `Type` is a tile of `Plan`, and not const.
template <class Plan, class Type>
inline constexpr bool is_tile_of = false;
template <class Plan, int Steps, class SampleTraits, bool InRegisters>
inline constexpr bool is_tile_of<Plan, Tile<Plan, Steps, SampleTraits, InRegisters>> = true;

/// Whether two plans give the same pixels to each block, and also to each thread if both work in registers.
template <class A, class B>
inline constexpr bool have_same_tiling = (A::tile_width == B::tile_width) &&
                                         (A::tile_height == B::tile_height) && (A::threads == B::threads) &&
                                         (!A::in_registers || !B::in_registers ||
                                          (A::run == B::run && A::unit_rows == B::unit_rows));

/// Whether samples with the SampleTraits `Given` may be used where `Wanted` is expected.
template <class Given, class Wanted>
inline constexpr bool samples_match = (Given::channels == Wanted::channels) &&
                                      (Given::alpha == Wanted::alpha) && (Given::white == Wanted::white);

/// A Source or a Texture.
template <class Image>
concept IsReadable = requires(const Image& image) {
    image.template load<4>(0, 0, 0);
};

template <class Image>
inline constexpr bool is_target = false;
template <class Format>
inline constexpr bool is_target<Target<Format>> = true;

/// Whether all `Types` are tiles of valid plans, so that checking can go on. An invalid plan has already
/// reported its mistake.
template <class Plan, class... Types>
constexpr bool are_tiles() {
    if constexpr ((IsTile<Types> && ...)) {
        return Plan::valid && (Types::Plan::valid && ...);
    } else {
        static_assert(never<Types...>,
                      "pixweld: this call takes tiles, and got something else: are its arguments in order?");
        return false;
    }
}

template <class Plan, class Image, class Type>
constexpr bool can_ingest() {
    if constexpr (!are_tiles<Plan, Type>()) {
        return false;
    } else if constexpr (!IsReadable<Image>) {
        static_assert(never<Image>, "pixweld: ingest reads a Source or a Texture");
        return false;
    } else if constexpr (!is_tile_of<Plan, Type>) {
        static_assert(never<Type>,
                      "pixweld: the tiles disagree: ingest fills a tile of its own Weld, not const");
        return false;
    } else if constexpr (!samples_match<SampleTraitsOf<typename Image::Format>,
                                        typename Type::SampleTraits>) {
        static_assert(
            never<Type>,
            "pixweld: the source and the tile disagree in channels, alpha or white: ingest into the "
            "tile's For<Format>");
        return false;
    } else {
        constexpr bool fits_chroma = !Type::in_registers || Plan::run % Image::Format::group == 0;
        static_assert(fits_chroma,
                      "pixweld: the tile does not suit the source's chroma: name the format in From<>");
        return fits_chroma;
    }
}

/// Whether the tile can be exgested or inspected, for which each pixel of the image must belong to exactly
/// one block.
template <class Plan, class Type>
constexpr bool can_visit_own_pixels() {
    if constexpr (!are_tiles<Plan, Type>()) {
        return false;
    } else if constexpr (!have_same_tiling<Plan, typename Type::Plan>) {
        static_assert(never<Type>,
                      "pixweld: the tiles disagree: Welds in one kernel need the same Tiling and Threads");
        return false;
    } else {
        static_assert(
            Type::layout.later_moves == 0,
            "pixweld: tiles overlap and leave gaps until the last step that moves pixels, so only later "
            "ones can be exgested or inspected");
        return Type::layout.later_moves == 0;
    }
}

template <class Plan, class Type, class Image>
constexpr bool can_exgest() {
    if constexpr (!can_visit_own_pixels<Plan, Type>()) {
        return false;
    } else if constexpr (!is_target<Image>) {
        static_assert(never<Image>, "pixweld: exgest writes to a Target");
        return false;
    } else {
        using Format = typename Image::Format;
        using Own = typename Type::Plan;
        constexpr bool fits_chroma =
            (Type::in_registers ? Own::run : Own::tile_width) % Format::group == 0 &&
            (Type::in_registers ? Own::unit_rows : Own::tile_height) % Format::Storage::down == 0 &&
            Type::layout.halo_x >= chroma_halo<Format, /*Down=*/false> &&
            Type::layout.halo_y >= chroma_halo<Format, /*Down=*/true>;
        static_assert(fits_chroma,
                      "pixweld: the tile does not suit the target's chroma: name the format in To<>");
        return fits_chroma;
    }
}

/// The size of a Scratch, or -1 for any other type.
template <class Type>
inline constexpr int scratch_floats_of = -1;
template <int Floats>
inline constexpr int scratch_floats_of<Scratch<Floats>> = Floats;

template <class Plan, class Before, class After, class Spare>
constexpr bool can_compute() {
    if constexpr (!are_tiles<Plan, Before, After>()) {
        return false;
    } else if constexpr (!is_tile_of<Plan, Before> || !is_tile_of<Plan, After>) {
        constexpr bool on_registers = !Plan::in_registers && (Before::in_registers || After::in_registers);
        static_assert(
            !on_registers,
            "pixweld: registers hold no neighbours, but these steps work in shared memory: use this "
            "Weld's own tiles");
        static_assert(
            on_registers,
            "pixweld: the tiles disagree: compute takes tiles of its own Weld, not const; transform "
            "copies between Welds");
        return false;
    } else if constexpr (Before::steps > After::steps ||
                         !samples_match<typename Before::SampleTraits,
                                        typename Plan::template SampleTraitsAfter<Before::steps>> ||
                         !samples_match<typename After::SampleTraits,
                                        typename Plan::template SampleTraitsAfter<After::steps>>) {
        static_assert(
            never<Before>,
            "pixweld: the tiles disagree: compute goes from Input or After<n> to a later After<n> or "
            "Output");
        return false;
    } else {
        constexpr bool enough =
            Plan::in_registers ||
            schedule_for<Plan, Before::primitives_before, After::primitives_before>.scratch_floats() <=
                scratch_floats_of<Spare>;
        static_assert(enough,
                      "pixweld: these steps need more scratch: give compute a ScratchBetween<Before, After>");
        return enough;
    }
}

/// Whether `Input` holds every pixel of `Output`, in a place that the thread which computes that pixel can
/// read.
template <class Output, class Input>
constexpr bool covers() {
    using Wanted = typename Output::Plan;
    using Given = typename Input::Plan;
    constexpr TileLayout wanted = Output::layout, given = Input::layout;
    return have_same_tiling<Wanted, Given> && (Output::in_registers || !Input::in_registers) &&
           given.later_moves == wanted.later_moves && given.halo_x >= wanted.halo_x &&
           given.halo_y >= wanted.halo_y && (given.wraps || !wanted.wraps) &&
           (wanted.later_moves == 0 || is_same<Wanted, Given>);
}

template <class Plan, class Output, class... Inputs>
constexpr bool can_transform() {
    if constexpr (!are_tiles<Plan, Output, Inputs...>()) {
        return false;
    } else {
        constexpr bool agree = is_tile_of<Plan, Output> && (covers<Output, Inputs>() && ...);
        static_assert(
            agree,
            "pixweld: the tiles disagree: transform fills a tile of its own Weld from tiles with the "
            "same Tiling and Threads and at least its halo, and shared ones only from shared ones");
        return agree;
    }
}

// The checks as constants, because device code may not call host functions even at compile time.
template <class Plan, class Image, class Type>
inline constexpr bool ingests = can_ingest<Plan, Image, Type>();
template <class Plan, class Type>
inline constexpr bool inspects = can_visit_own_pixels<Plan, Type>();
template <class Plan, class Type, class Image>
inline constexpr bool exgests = can_exgest<Plan, Type, Image>();
template <class Plan, class Before, class After, class Spare>
inline constexpr bool computes = can_compute<Plan, Before, After, Spare>();
template <class Plan, class Output, class... Inputs>
inline constexpr bool transforms = can_transform<Plan, Output, Inputs...>();

}  // namespace pixweld::kernels::detail
