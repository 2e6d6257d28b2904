// What a stage of a chain does: an area primitive, or two lines as one window, and in which types.
#pragma once

#include <cstddef>
#include <optional>

#include "cpu/simd/routines.hpp"
#include "ir/plan.hpp"

namespace pixweld::cpu {

struct StencilSpec {
    /// Here a line may have two radii. Its weights are then those down the columns, and then those across.
    Stencil stencil;
    std::size_t operations = 1;  ///< How many of the kernel's it stands for.

    // Float32, an integer of up to 16 bits for a rank filter or a sum, or a wide type for an exact rank
    // filter.
    SampleType input = SampleType::f32;
    SampleType working = SampleType::f32;  ///< Between two sweeps.
    SampleType result = SampleType::f32;

    /// Where lines weigh all codes by one power of two, floats would hold every partial sum exactly. So the
    /// stage just adds the codes, and its user multiplies by this.
    float unit = 1;

    /// Where that would only be scaled to a mean and stored as bytes, the stage does so too.
    std::optional<Divisor> divisor = std::nullopt;

    bool sums_codes() const { return stencil.kind == Stencil::Kind::line && input != SampleType::f32; }
};

/// Where `operation` is nothing but one gain on all channels, that gain.
std::optional<float> gain_of(const Operation& operation);

/// For the area primitive at `index`.
StencilSpec stencil_spec_at(const OpChain& chain, std::size_t index);

}  // namespace pixweld::cpu
