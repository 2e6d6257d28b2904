// A Plan is a pipeline lowered for one pair of formats: the chain that backends run, and its effects on the
// image's meaning.
//
// Making a plan rewrites the graph of primitives, but never changes a bit of its result. A plan depends on no
// backend and on no image size.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "ir/op_chain.hpp"

namespace pixweld {

/// What the steps do to an image's meaning, for the code that writes the result's metadata.
struct Effects {
    bool changes_values = false;  ///< False if samples are only moved or dropped.
    /// Whether the result's first channels are red, green and blue. Unset if that is as in the input.
    std::optional<bool> rgb;
    std::vector<std::string> warnings;
};

struct Plan {
    Format input;
    Format output;
    OpChain chain;
    Effects effects;

    /// Whether the chain has f32 at an end where the stored type is wider, so that the host must convert: see
    /// runtime/narrowing.hpp.
    bool converts_on_host() const {
        return chain.source_type != input.type || chain.target_type != output.type;
    }

    /// Whether each channel of the output comes from the input's channel of the same number, and no other.
    bool keeps_channels() const;

    /// For each channel of the output, the one channel of the input that it comes from, or -1.
    std::vector<int> channel_sources() const;
};

/// Flattens `graph` into a chain between the two formats, and applies the rewrites.
Plan make_plan(const Format& input, Graph graph, const Format& output, Effects effects);

}  // namespace pixweld
