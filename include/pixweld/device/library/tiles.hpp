// Tiles, which hold a block's pixels as floats between two calls of a Weld, in shared memory or in registers.
// The class Tiles divides the kernel's dynamic shared memory among them. A tile records the region that it
// holds, which is how a call detects one that was never filled.
#pragma once

#include <utility>

#include "pixweld/device/engines/common/block.hpp"
#include "pixweld/device/engines/common/strip.hpp"
#include "pixweld/device/library/moves.hpp"
#include "pixweld/device/library/plan.hpp"

namespace pixweld::kernels {
namespace detail {

template <class Plan, int Steps, class SampleTraits, bool InRegisters = Plan::in_registers>
struct Tile;

/// What both kinds of tile share. A tile holds the image after the first `Steps` steps of a Weld.
template <class PlanType, int Steps, class SampleTraitsType>
struct TileBase {
    using Plan = PlanType;
    using SampleTraits = SampleTraitsType;
    /// The steps and the primitives that come before this tile.
    static constexpr int steps = Steps, primitives_before = first_primitive_of<Plan, Steps>;
    static constexpr int channels = SampleTraits::channels;
    static constexpr float white = SampleTraits::white;
    static constexpr TileLayout layout = layout_of<Plan, primitives_before>;
    static constexpr int columns = layout.columns, rows = layout.rows;

    /// A tile for the same pixels, with the channels, the alpha and the white of another format.
    template <class Format>
    using For = Tile<Plan, Steps, SampleTraitsOf<Format>>;

    Region region = {};  ///< What the tile holds at the moment. It is empty until the tile is filled.
};

/// A tile in shared memory. Its `at` finds a pixel by its position in the image.
template <class Plan, int Steps, class SampleTraits>
struct Tile<Plan, Steps, SampleTraits, /*InRegisters=*/false> : TileBase<Plan, Steps, SampleTraits> {
    using Base = TileBase<Plan, Steps, SampleTraits>;
    using Planes = device::Planes<1, SampleTraits::channels, Base::columns>;
    static constexpr bool in_registers = false;
    static constexpr int bytes =
        4 * device::tile_floats(SampleTraits::channels, Base::columns, Base::layout.stored_rows);

    float* data;

    PIXWELD_DEVICE explicit Tile(float* memory) : data(memory) {}

    // A copy would not notice when the original is filled or used as scratch.
    Tile(const Tile&) = delete;

    PIXWELD_DEVICE Planes planes() const {
        return {data, this->region.x, this->region.y, this->region.columns, this->region.rows};
    }
    PIXWELD_DEVICE Pixel<SampleTraits::channels> at(int /*slot*/, int x, int y) const {
        return pixel_at(planes(), x, y);
    }
};

/// A tile in registers. Its `at` finds a pixel by its slot, which is its index in `pixels`.
template <class Plan, int Steps, class SampleTraits>
struct Tile<Plan, Steps, SampleTraits, /*InRegisters=*/true> : TileBase<Plan, Steps, SampleTraits> {
    static constexpr bool in_registers = true;
    static constexpr int bytes = 0;
    static constexpr int slots = Plan::units * Plan::unit_rows * Plan::run;

    /// The thread's pixels, unit by unit, and row by row within each unit. For units see Plan.
    Pixel<SampleTraits::channels> pixels[slots] = {};

    PIXWELD_DEVICE explicit Tile(float* /*memory*/) {}

    PIXWELD_DEVICE Pixel<SampleTraits::channels> at(int slot, int /*x*/, int /*y*/) const {
        return pixels[slot];
    }
};

/// Calls visit(unit, x, y) for each of this thread's units that starts within the image.
template <class Plan, class Visit>
PIXWELD_DEVICE void for_each_unit(const Region& region, const Visit& visit) {
    constexpr Word across = Plan::tile_width / Plan::run;
    PIXWELD_UNROLL
    for (int unit = 0; unit < Plan::units; ++unit) {
        const Word item = threadIdx.x + unit * Plan::threads;
        const int x = region.x + int(item % across) * Plan::run;
        const int row = int(item / across) * Plan::unit_rows;
        if (row < Plan::tile_height && x < region.image.width && region.y + row < region.image.height)
            visit(unit, x, region.y + row);
    }
}

/// Calls visit(slot, x, y) for each pixel of the image that this thread holds in registers.
template <class Plan, class Visit>
PIXWELD_DEVICE void for_each_slot(const Region& region, const Visit& visit) {
    constexpr int slots = Plan::unit_rows * Plan::run;
    for_each_unit<Plan>(region, [&](int unit, int x, int y) {
        PIXWELD_UNROLL
        for (int n = 0; n < slots; ++n) {
            if (x + n % Plan::run < region.image.width && y + n / Plan::run < region.image.height)
                visit(unit * slots + n, x + n % Plan::run, y + n / Plan::run);
        }
    });
}

template <class Type>
concept IsTile = requires {
    Type::in_registers;
};

template <class Type>
PIXWELD_DEVICE void require_filled(const Type& tile) {
    require(tile.region.image.width > 0,
            "a tile is read that was never filled, or that compute has used as scratch (see KeepInput)");
}

/// Shared memory for the intermediate tiles of `compute`.
template <int Floats>
struct Scratch {
    static constexpr int bytes = 4 * Floats;

    float* data;

    PIXWELD_DEVICE explicit Scratch(float* memory) : data(memory) {}
};

/// One member of a Tiles. `Index` makes it a distinct base class even if another has the same type.
template <int Index, class Type>
struct Member {
    Type tile;

    PIXWELD_DEVICE explicit Member(float* memory) : tile(memory) {}
};

/// All members of a Tiles, which lie one after another in shared memory.
template <class Indices, class... Types>
struct Members;

template <int... Index, class... Types>
struct Members<std::integer_sequence<int, Index...>, Types...> : Member<Index, Types>... {
    template <int N>
    static constexpr int floats_before = (0 + ... + (Index < N ? Types::bytes / 4 : 0));

    PIXWELD_DEVICE explicit Members(float* memory) : Member<Index, Types>(memory + floats_before<Index>)... {}
};

/// The shared memory that a member of a Tiles allows. It is -1 for a tile of an invalid plan, which turns the
/// check off. Anything but a tile allows the most that any architecture has.
template <class Type>
constexpr int shared_limit_of() {
    if constexpr (IsTile<Type>) {
        if (Type::Plan::valid) return Type::Plan::shared_limit;
        return -1;
    }
    return Architecture<90>::shared_bytes;
}

}  // namespace detail

/// An array of your own among the tiles. It is uninitialised, and you must put the barriers around your
/// accesses.
template <class Element, int Count>
struct SharedArray {
    static_assert(alignof(Element) <= 16 && Count >= 1,
                  "pixweld: a SharedArray has elements, aligned to at most 16");
    static constexpr int bytes = device::next_multiple(sizeof(Element) * Count, 16);

    Element* data;

    PIXWELD_DEVICE explicit SharedArray(float* memory) : data(reinterpret_cast<Element*>(memory)) {}
    PIXWELD_DEVICE Element& operator[](int n) const { return data[n]; }
};

/// All tiles, scratch and arrays of a kernel, laid out in order from the start of its dynamic shared memory.
/// Construct one in the kernel, and unpack it with a structured binding.
template <class... Types>
class Tiles : detail::Members<std::make_integer_sequence<int, sizeof...(Types)>, Types...> {
    using Base = detail::Members<std::make_integer_sequence<int, sizeof...(Types)>, Types...>;
    static constexpr int limit = std::min({detail::shared_limit_of<Types>()...});

public:
    static constexpr long long bytes = (0LL + ... + Types::bytes);
    static_assert(limit < 0 || bytes <= limit,
                  "pixweld: these Tiles need more shared memory than the architecture has: name a smaller "
                  "Tiling, or a larger Architecture<>");

    PIXWELD_DEVICE Tiles() : Base(device::shared_memory<float>()) {
#if defined(__CUDA_ARCH__)
        int given;
        asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(given));
        detail::require(given >= bytes,
                        "the kernel was launched with less shared memory than its Tiles need");
#endif
    }

    template <std::size_t N>
    using At = typename detail::List<Types...>::template At<N>;

    template <std::size_t N>
    PIXWELD_DEVICE At<N>& get() {
        return static_cast<detail::Member<N, At<N>>&>(*this).tile;
    }
};

}  // namespace pixweld::kernels

template <class... Types>
struct std::tuple_size<pixweld::kernels::Tiles<Types...>>
    : std::integral_constant<std::size_t, sizeof...(Types)> {};

template <std::size_t N, class... Types>
struct std::tuple_element<N, pixweld::kernels::Tiles<Types...>>
    : std::tuple_element<N, std::tuple<Types...>> {};
