// A chain seen as stages, as the engines that run stencils see it: each stencil with the pointwise operations
// that follow it. Stages refer to their chain, which must outlive them.
#pragma once

#include <cstddef>
#include <vector>

#include "ir/op_chain.hpp"

namespace pixweld {

struct FilterStage {
    const Stencil& stencil;
    std::size_t index;   ///< The stencil's index among the chain's operations.
    std::size_t end;     ///< The next stencil's index, or the number of operations.
    int channels;        ///< Channels that the stencil is given.
    int channels_after;  ///< Channels after the stage's last operation.

    /// The type that a rank filter compares: the source's if the stencil is one of the chain's
    /// `integer_operations`, and otherwise f32.
    SampleType ranked;

    bool is_integer() const { return ranked != SampleType::f32; }

    /// Whether this is a median of more than device::max_network_cells cells for which the tile engine still
    /// has a sorting network.
    bool has_large_network() const;

    /// The radii that a kernel is compiled for, unless it has a sliding window. A line filter's radius is
    /// rounded up to a power of two that serves all smaller radii, so that a new sigma rarely needs a new
    /// kernel.
    int capacity_x() const { return capacity(stencil.radius_x); }
    int capacity_y() const { return capacity(stencil.radius_y); }

private:
    int capacity(int radius) const;
};

std::vector<FilterStage> stages_of(const OpChain& chain);

/// The ways in which engines differ in how they compile a stage. Its type name and its constants must agree
/// on them.
struct StageOptions {
    /// Whether the window slides through registers. The kernel is then compiled for the exact radius.
    bool sliding = false;

    bool large_networks = false;  ///< See FilterStage::has_large_network.

    int radius_x(const FilterStage& stage) const {
        return sliding ? stage.stencil.radius_x : stage.capacity_x();
    }
    int radius_y(const FilterStage& stage) const {
        return sliding ? stage.stencil.radius_y : stage.capacity_y();
    }

    /// Whether the weights are part of the filter's type instead of its constants.
    bool has_compiled_weights(const Stencil& stencil) const { return sliding && stencil.is_chroma_filter; }
};

}  // namespace pixweld
