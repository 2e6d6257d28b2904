#include "cpu/schedule/node_pipeline.hpp"

#include <algorithm>
#include <numeric>

#include "core/numbers.hpp"
#include "cpu/stencil/ring.hpp"

namespace pixweld::cpu {
namespace {

/// The preferred size of a band between two nodes.
constexpr std::int64_t pipelined_band_bytes = 128 << 10;

/// The limit on a band between two nodes, however many rows the producing node would prefer.
constexpr std::int64_t max_pipelined_band_bytes = 16 << 20;

bool holds(Interval interval, std::int64_t position) {
    return position >= interval.begin && position < interval.end;
}

/// The result of some nodes as the input of the next. It computes one band at a time, when a row of it is
/// read.
class PipelinedInput final : public Input {
public:
    PipelinedInput(std::span<const BoundNode> nodes, Input& source)
        : Input(nodes.back().geometry.output), nodes_(nodes), source_(source) {}

    void expect(const std::array<Interval, 2>& rows) override { expected_ = rows; }

    PointwiseEngine::Source read(std::int64_t y, Interval columns, int part) override {
        CachedBand& band = bands_[part];
        if (!holds(band.tile.rows, y) || band.tile.columns.begin != columns.begin ||
            band.tile.columns.end != columns.end) {
            compute_band(band, {columns, band_around(y, columns.size())});
        }
        return band.reader.read(y, columns);
    }

private:
    /// The most recently computed band of one range of columns.
    struct CachedBand {
        Tile tile;
        Scratch memory;
        StoredInput reader{{}, {}};
    };

    /// The band that contains row `y`. Bands lie on a fixed grid, so that the rows may be read in either
    /// direction.
    Interval band_around(std::int64_t y, std::int64_t columns) const {
        for (const Interval& rows : expected_) {
            if (!holds(rows, y)) continue;
            const BoundNode& bound = nodes_.back();
            const std::int64_t bands = divide_up(rows.size(), pipelined_rows(bound, columns));
            const std::int64_t height = round_up(divide_up(rows.size(), bands), bound.geometry.row_multiple);
            const std::int64_t top = y - (y - rows.begin) % height;
            return {top, std::min(top + height, rows.end)};
        }
        return {y, y + 1};
    }

    void compute_band(CachedBand& band, const Tile& tile) {
        const TileLayout layout(nodes_.back().node->target, tile);
        const Patch<void> patch = layout.at(band.memory.reserve(layout.size_in_bytes()));
        Output output(patch);
        const std::int64_t width = even_strip_width(nodes_.back(), tile.columns.size());
        for (std::int64_t x = tile.columns.begin; x < tile.columns.end; x += width)
            run_nodes(nodes_, source_, output, {{x, std::min(x + width, tile.columns.end)}, tile.rows});
        band.tile = tile;
        band.reader.move_to(patch.for_reading());
    }

    std::span<const BoundNode> nodes_;
    Input& source_;
    std::array<Interval, 2> expected_;
    std::array<CachedBand, 2> bands_;
};

}  // namespace

TileLayout::TileLayout(const Format& format, const Tile& tile) : format_(format), tile_(tile) {
    // A narrow image gets no padding, which would be much larger than its rows.
    const std::size_t pixel_size = format.planar ? size_of(format.type) : format.pixel_size();
    const auto width = static_cast<std::size_t>(tile.columns.size());
    plane_size_ = width < granule ? width * pixel_size : plane_size_for((width + granule) * pixel_size);
    size_ = plane_size_ * static_cast<std::size_t>(plane_count(format) * tile.rows.size());
}

Patch<void> TileLayout::at(std::byte* memory) const {
    const auto pitch = static_cast<std::ptrdiff_t>(plane_size_) * plane_count(format_);
    View view{memory, tile_.columns.size(), tile_.rows.size(), format_, pitch};
    for (int n = 1; n < std::min(plane_count(format_), 3); ++n)
        view.planes[n - 1] = {memory + n * plane_size_, pitch};
    return {view, tile_.columns.begin, tile_.rows.begin, nullptr,
            static_cast<std::size_t>(view.width) >= granule};
}

std::int64_t even_strip_width(const BoundNode& bound, std::int64_t columns, std::int64_t group) {
    // A halo makes the columns slightly wider than one strip. That excess does not justify a second strip.
    const std::int64_t wanted = bound.geometry.strip_width;
    const std::int64_t width = divide_up(columns, count_that_fits(columns + wanted * 3 / 4, wanted));
    constexpr auto whole = static_cast<std::int64_t>(granule);
    return round_up(width, wanted < whole ? group : std::lcm(group, whole));
}

std::int64_t pipelined_rows(const BoundNode& bound, std::int64_t columns) {
    const std::int64_t row_size =
        round_up<std::int64_t>(columns, granule) * static_cast<std::int64_t>(bound.node->target.pixel_size());
    return std::clamp(bound.geometry.min_rows, count_that_fits(pipelined_band_bytes, row_size),
                      count_that_fits(max_pipelined_band_bytes, row_size));
}

void run_nodes(std::span<const BoundNode> nodes, Input& source, Output& output, const Tile& tile) {
    const BoundNode& last = nodes.back();
    if (nodes.size() == 1) return last.node->run(last.geometry, source, output, tile);
    PipelinedInput pipelined(nodes.first(nodes.size() - 1), source);
    last.node->run(last.geometry, pipelined, output, tile);
}

}  // namespace pixweld::cpu
