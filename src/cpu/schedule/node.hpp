// A part of a kernel that one engine runs, on any rectangle of its result.
#pragma once

#include <memory>
#include <vector>

#include "cpu/pointwise/row_io.hpp"
#include "cpu/schedule/tiling.hpp"
#include "ir/plan.hpp"

namespace pixweld::cpu {

/// What a leg comes to for an image of one size.
struct NodeGeometry {
    Size input;
    Size output;
    std::int64_t strip_width;  ///< Of the tiles that suit it.
    std::int64_t least_rows;   ///< A tile with fewer wastes some of its work.
    std::int64_t read_width;   ///< It reads about this many columns at once, at most.
    std::int64_t row_multiple = batch_rows;

    // Held here, as a long chain's would push each other out of the cache.
    std::shared_ptr<const Taps> across = nullptr;
    std::shared_ptr<const Taps> down = nullptr;
    // For the channels that a resize picks.
    std::shared_ptr<const Taps> nearest_across = nullptr;
    std::shared_ptr<const Taps> nearest_down = nullptr;
};

class Node {
public:
    explicit Node(const OpChain& part) : target(part.target_format()), cost(part.cost()) {}
    Node(const Node&) = delete;
    Node& operator=(const Node&) = delete;
    virtual ~Node() = default;

    virtual NodeGeometry geometry_for(Size input) const = 0;

    /// A rectangle that holds all that `tile` needs.
    virtual Tile sources_of(const NodeGeometry& geometry, const Tile& tile) const = 0;

    /// The tile is about a strip wide, or less.
    virtual void run(const NodeGeometry& geometry, Input& input, Output& output, const Tile& tile) const = 0;

    /// Whether it computes its whole halo, and does not merely read it.
    virtual bool computes_halo() const { return false; }

    /// Whether each row comes from the same row of the input, which is read before it is written.
    virtual bool keeps_rows() const { return false; }

    const Format target;  ///< Between two legs, how the image is best held.
    const double cost;    ///< For each pixel of the larger of its input and its result, as OpChain::cost.
};

using Nodes = std::vector<std::unique_ptr<const Node>>;

/// Each reads what the one before it writes.
Nodes nodes_of(const OpChain& chain, const Routines& routines);

/// The operations of `part` from `begin` to `end`, which are pointwise, as a kernel between these types.
/// Beside them nothing is copied as stored bits if the part does not copy it.
OpChain pointwise_part(const OpChain& part, std::size_t begin, std::size_t end, SampleType from,
                       SampleType to);

/// For rows that need no other: wide enough to stream from memory, and within a cache.
std::int64_t streaming_width(const OpChain& part);

/// How many reshapes from this one on make one leg.
std::size_t reshapes_at(const OpChain& chain, std::size_t resample);

// `part` has those reshapes, and otherwise only pointwise operations.
std::unique_ptr<Node> make_resize_leg(const OpChain& part, std::size_t resample, const Routines& routines);
std::unique_ptr<Node> make_move_leg(const OpChain& part, std::size_t resample, const Routines& routines);

}  // namespace pixweld::cpu
