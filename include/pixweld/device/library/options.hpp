// The options of a Weld: its template arguments that are not steps. Each may appear once, at any position.
#pragma once

#include "pixweld/device/library/formats.hpp"

namespace pixweld::kernels {
namespace detail {

/// What a template argument of a Weld is: a step, one of the options below, or (`none`) a mistake.
enum class Role { step, from, to, tile_size, threads, architecture, placement, keep_input, none };

template <Role Which>
struct Option {
    static constexpr Role role = Which;
};

}  // namespace detail

/// The formats that are ingested. The steps work on the first.
template <class... Formats>
struct From : detail::Option<detail::Role::from> {
    using List = detail::List<Formats...>;
};

/// The formats that are exgested.
template <class... Formats>
struct To : detail::Option<detail::Role::to> {
    using List = detail::List<Formats...>;
};

/// The size of the tile of the result that one block computes.
template <int Width, int Height>
struct Tiling : detail::Option<detail::Role::tile_size> {
    static constexpr int width = Width, height = Height;
};

/// The number of threads in a block, which is one-dimensional.
template <int Count>
struct Threads : detail::Option<detail::Role::threads> {
    static constexpr int count = Count;
};

/// The architecture whose shared memory the tiles may fill, such as Architecture<90>. The default,
/// Architecture<75>, fits every GPU.
template <int Number>
struct Architecture : detail::Option<detail::Role::architecture> {
    static constexpr int number = Number;
    /// The most shared memory that a block may have.
    static constexpr int shared_bytes = 1024 * (Number < 80                                        ? 64
                                                : Number == 80 || Number == 87                     ? 163
                                                : Number == 90 || (Number >= 100 && Number <= 110) ? 227
                                                                                                   : 99);
};

// Where pixels are held. The default is registers, unless a step or a target's chroma has a halo, or a step
// moves pixels.
struct InRegisters : detail::Option<detail::Role::placement> {};
struct InShared : detail::Option<detail::Role::placement> {};

/// Makes `compute` leave its input as it is, at the cost of more scratch.
struct KeepInput : detail::Option<detail::Role::keep_input> {};

}  // namespace pixweld::kernels
