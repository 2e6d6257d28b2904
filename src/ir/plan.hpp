// How a graph of primitives is to be run. A plan never changes what the graph computes, and knows no backend.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "ir/op_chain.hpp"

namespace pixweld {

/// What the steps do to an image's meaning, for those who describe the result.
struct Effects {
    bool changes_values = false;  ///< False if samples are at most rearranged.
    std::optional<bool>
        rgb;  ///< Whether the result starts with red, green and blue; unset for "as the input".
    std::vector<std::string> warnings;
};

struct Plan {
    Format input;
    Format output;
    OpChain chain;
    Effects effects;

    /// Whether the kernel has f32 at an end whose own type is wider: see runtime/narrowing.hpp.
    bool narrows() const { return chain.source_type != input.type || chain.target_type != output.type; }

    /// Whether each channel of the output comes from the input's channel of the same number, and no other.
    bool keeps_channels() const;

    /// For each channel of the output, the one channel of the input that it comes from, or -1.
    std::vector<int> channel_sources() const;
};

Plan make_plan(const Format& input, Graph graph, const Format& output, Effects effects);

}  // namespace pixweld
