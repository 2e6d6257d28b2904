// All engines. Each is defined in the file of its name in this folder.
#pragma once

#include <array>

#include "gpu/plan/engine.hpp"

namespace pixweld {

const Engine& pointwise_engine();
const Engine& sliding_window_engine();
const Engine& tile_engine();
const Engine& separable_engine();
const Engine& direct_engine();
const Engine& frame_engine();
const Engine& resize_engine();
const Engine& gather_engine();

/// The engines that the partitioner tries on each slice of a chain. Where costs are equal, the earlier wins.
inline auto candidate_engines() {
    return std::array{&pointwise_engine(), &sliding_window_engine(), &tile_engine(),   &separable_engine(),
                      &direct_engine(),    &frame_engine(),          &resize_engine(), &gather_engine()};
}

/// This engine runs no operations and so is no candidate. The partitioner appends it where it is needed.
const Engine& restore_engine();

}  // namespace pixweld
