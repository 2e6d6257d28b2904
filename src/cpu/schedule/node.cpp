// Splits a chain into nodes, and defines the nodes that only wrap the pointwise or the sliding-window engine.
#include "cpu/schedule/node.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "core/formats.hpp"
#include "core/numbers.hpp"
#include "cpu/resample/yuv_nodes.hpp"
#include "cpu/stencil/sliding_window.hpp"
#include "ir/describe.hpp"
#include "ir/regions/required_region.hpp"

namespace pixweld::cpu {
namespace {

constexpr std::int64_t streaming_samples = 16 << 10;

/// A band should do this many times the work that it spends on recomputing its halo.
constexpr double band_to_halo = 16;

/// A pointwise chain with a planar or packed image at either end.
class PointwiseNode final : public Node {
public:
    PointwiseNode(const OpChain& part, const Routines& routines) : Node(part), pointwise_(part, routines) {}

    NodeGeometry geometry_for(Size input) const override {
        const std::int64_t width = streaming_width(chain());
        return {input, input, width, 1, width};
    }

    void run(const NodeGeometry& /*geometry*/, Input& input, Output& output,
             const Tile& tile) const override {
        input.expect({tile.rows});
        for (std::int64_t y = tile.rows.begin; y < tile.rows.end; ++y)
            output.write(pointwise_, input.read(y, tile.columns), y, tile.columns);
    }

    /// Where two rows share their chroma, writing the first in place overwrites the chroma of the second.
    /// Only a pure repacking is unaffected by that.
    bool runs_in_place() const override {
        return chain().operations.empty() || chain().source_arrangement.row_multiple() == 1;
    }

    std::string_view name() const override { return "pointwise"; }

private:
    PointwiseEngine pointwise_;
};

/// Consecutive stencils, with the pointwise operations around them.
class StencilNode final : public Node {
public:
    StencilNode(const OpChain& part, const Routines& routines) : Node(part), stencils_(part, routines) {}

    NodeGeometry geometry_for(Size input) const override {
        const std::int64_t width = strip_width_for(stencils_, input.width);
        const double rows = band_to_halo * std::max(stencils_.repeated_rows,
                                                    0.5 * static_cast<double>(stencils_.footprint.rows));
        return {input, input, width, std::max<std::int64_t>(std::llround(rows), batch_rows),
                width + 2 * stencils_.footprint.columns};
    }

    void run(const NodeGeometry& /*geometry*/, Input& input, Output& output,
             const Tile& tile) const override {
        run_sliding_window(stencils_, input, output, tile);
    }

    bool computes_halo() const override { return true; }

    std::string_view name() const override { return "sliding window"; }

private:
    StencilChain stencils_;
};

/// The operations from `begin` to `end` as a node's chain. Unlike OpChain::slice, it never flattens the
/// channels. An image between two nodes is planar, unless interleaved pixels have only been moved so far.
OpChain chain_for_node(const OpChain& chain, std::size_t begin, std::size_t end, bool is_last) {
    const auto& all = chain.operations;
    OpChain part = pointwise_part(chain, begin, end,
                                  begin == 0 ? chain.source_type : chain.type_at(std::ptrdiff_t(begin)),
                                  is_last ? chain.target_type : chain.type_at(std::ptrdiff_t(end)));
    const bool has_only_moved = chain.source_arrangement.is_interleaved() &&
                                std::all_of(all.data(), all.data() + end, [](const Operation& operation) {
                                    const auto* resample = std::get_if<Resample>(&operation.primitive);
                                    return resample != nullptr && resample->only_copies();
                                });
    if (begin == 0) part.source_arrangement = chain.source_arrangement;
    part.target_arrangement = is_last ? chain.target_arrangement : Arrangement{.planar = !has_only_moved};
    return part;
}

}  // namespace

Tile Node::required_input(const NodeGeometry& geometry, const Tile& tile) const {
    const Region region = required_region(chain_, geometry.input, {tile.columns, tile.rows});
    return aligned_input(geometry, tile, {region.columns.hull(), region.rows.hull()});
}

std::string Node::describe() const { return describe_operations(chain_); }

std::string Node::describe_range(std::size_t begin, std::size_t end) const {
    OpChain range{};
    range.operations.assign(chain_.operations.data() + begin, chain_.operations.data() + end);
    return describe_operations(range);
}

OpChain pointwise_part(const OpChain& part, std::size_t begin, std::size_t end, SampleType from,
                       SampleType to) {
    const auto& all = part.operations;
    constexpr Arrangement planar{.planar = true};
    OpChain result = make_chain(from, begin == 0 ? part.source_channels : all[begin - 1].channels,
                                {all.data() + begin, all.data() + end}, to, planar, planar);
    if (is_wide(from) && std::ranges::max(part.copied_channels) < 0 && !part.is_exact())
        std::ranges::fill(result.copied_channels, -1);
    return result;
}

std::int64_t streaming_width(const OpChain& part) {
    return round_up<std::int64_t>(streaming_samples / part.widest_pixel(), granule);
}

Nodes nodes_of(const OpChain& chain, const Routines& routines) {
    const std::size_t count = chain.operations.size();
    const std::size_t reading = yuv_reading_operations(chain);
    const std::size_t writing = yuv_writing_operations(chain);
    const std::size_t limit = count - writing;
    const auto past_pointwise = [&](std::size_t n) {
        while (n < limit && chain.operations[n].is_pointwise()) ++n;
        return n;
    };

    // A pointwise operation joins the node before it, or the first node if there is none before.
    Nodes nodes;
    std::size_t begin = 0;
    const auto take_until = [&](std::size_t end) {
        return chain_for_node(chain, std::exchange(begin, end), end, end == count);
    };
    if (reading > 0) nodes.push_back(make_yuv_reading_node(take_until(past_pointwise(reading)), routines));
    for (std::size_t next = past_pointwise(begin); next < limit; next = begin) {
        switch (chain.operations[next].access()) {
            case Access::pointwise: throw std::logic_error("a pointwise operation cannot start a node");
            case Access::stencil:
                nodes.push_back(std::make_unique<StencilNode>(
                    take_until(short_chain_end(chain, begin, limit)), routines));
                break;
            case Access::resample: {
                const std::size_t index = next - begin;
                const std::size_t end = past_pointwise(next + fused_resample_count(chain, next));
                const auto make = chain.resample_at(next)->only_copies() ? make_copy_node : make_resize_node;
                nodes.push_back(make(take_until(end), index, routines));
                break;
            }
        }
    }
    if (writing > 0) nodes.push_back(make_yuv_writing_node(take_until(count), routines));
    if (nodes.empty()) nodes.push_back(std::make_unique<PointwiseNode>(chain, routines));
    return nodes;
}

}  // namespace pixweld::cpu
