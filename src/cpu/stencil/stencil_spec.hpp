// Decides what one stage of the sliding-window engine computes, and in which sample types: one stencil, or a
// vertical and a horizontal line joined into one window. Every choice gives the bits that the primitives
// define.
#pragma once

#include <cstddef>
#include <optional>

#include "cpu/simd/routines.hpp"
#include "ir/plan.hpp"

namespace pixweld::cpu {

struct StencilSpec {
    /// Unlike in a chain, a line may have both radii here. Its vertical weights then precede its horizontal
    /// ones.
    Stencil stencil;
    std::size_t operations = 1;  ///< The number of the chain's operations that the stage performs.

    // The input is float32, except for a rank filter or a sum on integers of up to 16 bits, and for an exact
    // rank filter on a wide type.
    SampleType input = SampleType::f32;
    SampleType working = SampleType::f32;  ///< The type between two row passes.
    SampleType result = SampleType::f32;

    /// If all weights of the lines are one power of two, float32 would hold every partial sum exactly. The
    /// stage then just adds the code values, and the operations after it multiply by this factor.
    float unit = 1;

    /// Set if such a sum is only scaled to a mean and stored as u8. The stage then does that division itself.
    std::optional<Divisor> divisor = std::nullopt;

    bool sums_code_values() const { return stencil.kind == Stencil::Kind::line && input != SampleType::f32; }
};

/// The gain, if `operation` only multiplies all channels by the same constant.
std::optional<float> gain_of(const Operation& operation);

/// The stage that starts with the stencil at `index`.
StencilSpec stencil_spec_at(const OpChain& chain, std::size_t index);

}  // namespace pixweld::cpu
