// The parts of a description that are not steps. Each may stand anywhere in it, once.
#pragma once

#include "pixweld/device/library/formats.hpp"

namespace pixweld::kernels {
namespace detail {

enum class Role { step, from, to, tile_size, threads, architecture, placement, keeping, none };

template <Role Which>
struct Option {
    static constexpr Role role = Which;
};

}  // namespace detail

/// The formats that are ingested. The steps are given the first.
template <class... Formats>
struct From : detail::Option<detail::Role::from> {
    using List = detail::List<Formats...>;
};

/// The formats that are exgested.
template <class... Formats>
struct To : detail::Option<detail::Role::to> {
    using List = detail::List<Formats...>;
};

/// The pixels of the result that one block makes.
template <int Width, int Height>
struct Tiling : detail::Option<detail::Role::tile_size> {
    static constexpr int width = Width, height = Height;
};

/// In a block, which has one dimension.
template <int Count>
struct Threads : detail::Option<detail::Role::threads> {
    static constexpr int count = Count;
};

/// The GPUs to make tiles for, such as Architecture<90>. The default, Architecture<75>, fits all.
template <int Number>
struct Architecture : detail::Option<detail::Role::architecture> {
    static constexpr int number = Number;
    /// The most that a block may have.
    static constexpr int shared_bytes = 1024 * (Number < 80                                        ? 64
                                                : Number == 80 || Number == 87                     ? 163
                                                : Number == 90 || (Number >= 100 && Number <= 110) ? 227
                                                                                                   : 99);
};

// Where pixels are held. The default is registers, unless something has a halo or moves pixels.
struct InRegisters : detail::Option<detail::Role::placement> {};
struct InShared : detail::Option<detail::Role::placement> {};

/// Makes `compute` leave its input as it is, at the cost of more scratch.
struct KeepInput : detail::Option<detail::Role::keeping> {};

}  // namespace pixweld::kernels
