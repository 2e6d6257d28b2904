// Cutting a kernel into legs, and the legs that are just a stream or a chain.
#include "cpu/schedule/node.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/formats.hpp"
#include "core/numbers.hpp"
#include "cpu/resample/yuv_nodes.hpp"
#include "cpu/stencil/sliding_window.hpp"

namespace pixweld::cpu {
namespace {

constexpr std::int64_t streaming_samples = 16 << 10;

/// A band should be this many times the work that it repeats of its neighbours'.
constexpr double band_to_halo = 16;

class PointwiseLeg final : public Node {
public:
    PointwiseLeg(const OpChain& part, const Routines& routines) : Node(part), stream_(part, routines) {}

    NodeGeometry geometry_for(Size input) const override {
        const std::int64_t width = streaming_width(stream_.chain());
        return {input, input, width, 1, width};
    }

    Tile sources_of(const NodeGeometry& /*geometry*/, const Tile& tile) const override { return tile; }

    void run(const NodeGeometry& /*geometry*/, Input& input, Output& output,
             const Tile& tile) const override {
        input.expect({tile.rows});
        for (std::int64_t y = tile.rows.begin; y < tile.rows.end; ++y)
            output.write(stream_, input.read(y, tile.columns), y, tile.columns);
    }

    /// The second of two rows that share their chroma sees it overwritten, which only a repacking ignores.
    bool keeps_rows() const override {
        const OpChain& chain = stream_.chain();
        return chain.operations.empty() || chain.source_arrangement.row_multiple() == 1;
    }

private:
    PointwiseKernel stream_;
};

class FilterLeg final : public Node {
public:
    FilterLeg(const OpChain& part, const Routines& routines) : Node(part), stencils_(part, routines) {}

    NodeGeometry geometry_for(Size input) const override {
        const std::int64_t width = strip_width_for(stencils_, input.width);
        const double rows = band_to_halo * std::max(stencils_.repeated_rows,
                                                    0.5 * static_cast<double>(stencils_.footprint.rows));
        return {input, input, width, std::max<std::int64_t>(std::llround(rows), batch_rows),
                width + 2 * stencils_.footprint.columns};
    }

    Tile sources_of(const NodeGeometry& geometry, const Tile& tile) const override {
        const auto hull = [](const BandInput& input, std::int64_t size) {
            return input.parts[1].size() > 0 ? Interval{0, size} : input.parts[0];
        };
        const auto [width, height] = geometry.input;
        return {hull(stencils_.footprint.columns_for(tile.columns, width), width),
                hull(stencils_.footprint.rows_for(tile.rows, height), height)};
    }

    void run(const NodeGeometry& /*geometry*/, Input& input, Output& output,
             const Tile& tile) const override {
        march(stencils_, input, output, tile);
    }

    bool computes_halo() const override { return true; }

private:
    StencilChain stencils_;
};

/// As OpChain::slice, but never widened. Between legs an image is planar, unless its pixels have only moved.
OpChain part_for_leg(const OpChain& chain, std::size_t begin, std::size_t end, bool is_last) {
    const auto& all = chain.operations;
    OpChain part = pointwise_part(chain, begin, end,
                                  begin == 0 ? chain.source_type : chain.type_at(std::ptrdiff_t(begin)),
                                  is_last ? chain.target_type : chain.type_at(std::ptrdiff_t(end)));
    const bool has_only_moved = chain.source_arrangement.is_interleaved() &&
                                std::all_of(all.data(), all.data() + end, [](const Operation& operation) {
                                    const auto* resample = std::get_if<Resample>(&operation.primitive);
                                    return resample != nullptr && resample->copies();
                                });
    if (begin == 0) part.source_arrangement = chain.source_arrangement;
    part.target_arrangement = is_last ? chain.target_arrangement : Arrangement{.planar = !has_only_moved};
    return part;
}

}  // namespace

OpChain pointwise_part(const OpChain& part, std::size_t begin, std::size_t end, SampleType from,
                       SampleType to) {
    const auto& all = part.operations;
    constexpr Arrangement planar{.planar = true};
    OpChain result = make_chain(from, begin == 0 ? part.source_channels : all[begin - 1].channels,
                                {all.data() + begin, all.data() + end}, to, planar, planar);
    if (is_wide(from) && std::ranges::max(part.copies) < 0 && !part.is_exact())
        std::ranges::fill(result.copies, -1);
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
        while (n < limit && chain.stencil_at(n) == nullptr && chain.resample_at(n) == nullptr) ++n;
        return n;
    };

    // Pointwise operations go with the leg before them, where there is one.
    Nodes nodes;
    std::size_t begin = 0;
    const auto take_until = [&](std::size_t end) {
        return part_for_leg(chain, std::exchange(begin, end), end, end == count);
    };
    if (reading > 0) nodes.push_back(make_yuv_reading_leg(take_until(past_pointwise(reading)), routines));
    for (std::size_t next = past_pointwise(begin); next < limit; next = begin) {
        if (const Resample* resample = chain.resample_at(next)) {
            const std::size_t place = next - begin;
            const auto make = resample->copies() ? make_move_leg : make_resize_leg;
            nodes.push_back(
                make(take_until(past_pointwise(next + reshapes_at(chain, next))), place, routines));
        } else {
            nodes.push_back(
                std::make_unique<FilterLeg>(take_until(short_chain_end(chain, begin, limit)), routines));
        }
    }
    if (writing > 0) nodes.push_back(make_yuv_writing_leg(take_until(count), routines));
    if (nodes.empty()) nodes.push_back(std::make_unique<PointwiseLeg>(chain, routines));
    return nodes;
}

}  // namespace pixweld::cpu
