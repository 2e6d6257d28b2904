// A node is a part of a chain that one engine runs: stencils, a resample or a YUV conversion, together with
// the pointwise operations around it. It can compute any tile of its result from an Input.
//
// Nodes are immutable and independent of the image size, so threads and images may share them. The routines
// must outlive them.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "cpu/pointwise/row_io.hpp"
#include "cpu/schedule/tiling.hpp"
#include "ir/plan.hpp"

namespace pixweld::cpu {

/// A node's geometry once the image size is known.
struct NodeGeometry {
    Size input;
    Size output;
    std::int64_t strip_width;                ///< The preferred width of a tile.
    std::int64_t min_rows;                   ///< A tile with fewer rows wastes some of its work.
    std::int64_t read_width;                 ///< About the most input columns that the node reads at once.
    std::int64_t row_multiple = batch_rows;  ///< Tiles work best if their height is a multiple of this.

    // A resample's taps, once Node::load_taps has set them. They are held here because those of a long chain
    // would evict each other from the cache of `taps_of`.
    std::shared_ptr<const Taps> across = nullptr;
    std::shared_ptr<const Taps> down = nullptr;

    // The taps for the channels that a resize takes from the nearest pixel: see Resample::nearest_channels.
    std::shared_ptr<const Taps> nearest_across = nullptr;
    std::shared_ptr<const Taps> nearest_down = nullptr;
};

class Node {
public:
    explicit Node(const OpChain& part) : target(part.target_format()), cost(part.cost()), chain_(part) {}
    Node(const Node&) = delete;
    Node& operator=(const Node&) = delete;
    virtual ~Node() = default;

    const OpChain& chain() const { return chain_; }

    /// The geometry without its taps, which is enough for scheduling and cheap at any size.
    virtual NodeGeometry geometry_for(Size input) const = 0;

    /// Sets the taps of `geometry`, which `run` needs. They take time and memory in proportion to the image's
    /// sides.
    virtual void load_taps(NodeGeometry& /*geometry*/) const {}

    /// A rectangle that holds all the input that `run` reads for `tile`. It is for scheduling, and allocates,
    /// so keep it out of the work on a tile.
    Tile required_input(const NodeGeometry& geometry, const Tile& tile) const;

    /// Computes `tile` of the result. The tile should be at most about one strip wide.
    virtual void run(const NodeGeometry& geometry, Input& input, Output& output, const Tile& tile) const = 0;

    /// Whether the node computes intermediate results over its whole halo, rather than only reading it.
    virtual bool computes_halo() const { return false; }

    /// Whether each row of the result needs only the same row of the input, and reads it before it is
    /// written.
    virtual bool runs_in_place() const { return false; }

    /// The node's name in `pixweld explain`.
    virtual std::string_view name() const = 0;

    /// The node's operations for `pixweld explain`, in the order and the form in which it runs them.
    virtual std::string describe() const;

    /// The format of the result. Between two nodes, it is the one that suits them best.
    const Format target;
    const double cost;  ///< OpChain::cost for each pixel of the input or the result, whichever is larger.

protected:
    /// The lines of `describe` for the operations from `begin` to `end`, which use no lookup table.
    std::string describe_range(std::size_t begin, std::size_t end) const;

private:
    /// `required` is the input that the primitives need for `tile`. A node that works in whole chroma groups
    /// adjusts it to those.
    virtual Tile aligned_input(const NodeGeometry& /*geometry*/, const Tile& /*tile*/,
                               const Tile& required) const {
        return required;
    }

    OpChain chain_;
};

using Nodes = std::vector<std::unique_ptr<const Node>>;

/// Splits `chain` into at least one node. Each reads the result of the one before.
Nodes nodes_of(const OpChain& chain, const Routines& routines);

/// The pointwise operations of `part` from `begin` to `end`, as a chain between planes of the types `from`
/// and `to`. If `part` takes all samples of a wide type through float32, so does the result.
OpChain pointwise_part(const OpChain& part, std::size_t begin, std::size_t end, SampleType from,
                       SampleType to);

/// The strip width for a node whose rows are independent: wide enough to stream well from main memory, and
/// narrow enough to stay in cache.
std::int64_t streaming_width(const OpChain& part);

/// How many resamples, from the one at index `resample_index` on, form one node: 2 for a rotation, and
/// otherwise 1.
std::size_t fused_resample_count(const OpChain& chain, std::size_t resample_index);

// Besides those resamples, `chain` may have only pointwise operations.
std::unique_ptr<Node> make_resize_node(const OpChain& chain, std::size_t resample_index,
                                       const Routines& routines);
std::unique_ptr<Node> make_copy_node(const OpChain& chain, std::size_t resample_index,
                                     const Routines& routines);

}  // namespace pixweld::cpu
