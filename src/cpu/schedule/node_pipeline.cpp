#include "cpu/schedule/node_pipeline.hpp"

#include <algorithm>
#include <numeric>

#include "core/numbers.hpp"
#include "cpu/stencil/ring.hpp"

namespace pixweld::cpu {
namespace {

constexpr std::int64_t relayed_bytes = 128 << 10;

/// However tall a lap would like its bands.
constexpr std::int64_t most_relayed_bytes = 16 << 20;

bool holds(Interval interval, std::int64_t position) {
    return position >= interval.begin && position < interval.end;
}

/// The result of some laps, made a band at a time as it is read.
class Relay final : public Input {
public:
    Relay(std::span<const BoundNode> laps, Input& source)
        : Input(laps.back().geometry.output), laps_(laps), source_(source) {}

    void expect(const std::array<Interval, 2>& rows) override { expected_ = rows; }

    PointwiseKernel::Source read(std::int64_t y, Interval columns, int run) override {
        Held& held = held_[run];
        if (!holds(held.tile.rows, y) || held.tile.columns.begin != columns.begin ||
            held.tile.columns.end != columns.end) {
            make(held, {columns, band_around(y, columns.size())});
        }
        return held.reader.read(y, columns);
    }

private:
    struct Held {
        Tile tile;
        Scratch memory;
        StoredInput reader{{}, {}};
    };

    /// On a grid, so that the rows may be read in either direction.
    Interval band_around(std::int64_t y, std::int64_t columns) const {
        for (const Interval& rows : expected_) {
            if (!holds(rows, y)) continue;
            const BoundNode& lap = laps_.back();
            const std::int64_t bands = divide_up(rows.size(), relayed_rows(lap, columns));
            const std::int64_t height = round_up(divide_up(rows.size(), bands), lap.geometry.row_multiple);
            const std::int64_t top = y - (y - rows.begin) % height;
            return {top, std::min(top + height, rows.end)};
        }
        return {y, y + 1};
    }

    void make(Held& held, const Tile& tile) {
        const Band band(laps_.back().node->target, tile);
        const Patch<void> patch = band.at(held.memory.reserve(band.size_in_bytes()));
        Output output(patch);
        const std::int64_t width = even_strip_width(laps_.back(), tile.columns.size());
        for (std::int64_t x = tile.columns.begin; x < tile.columns.end; x += width)
            run_laps(laps_, source_, output, {{x, std::min(x + width, tile.columns.end)}, tile.rows});
        held.tile = tile;
        held.reader.move_to(patch.for_reading());
    }

    std::span<const BoundNode> laps_;
    Input& source_;
    std::array<Interval, 2> expected_;
    std::array<Held, 2> held_;
};

}  // namespace

Band::Band(const Format& format, const Tile& tile) : format_(format), tile_(tile) {
    // Padding would dwarf the rows of a narrow image.
    const std::size_t pixel_size = format.planar ? size_of(format.type) : format.pixel_size();
    const auto width = static_cast<std::size_t>(tile.columns.size());
    plane_size_ = width < granule ? width * pixel_size : plane_size_for((width + granule) * pixel_size);
    size_ = plane_size_ * static_cast<std::size_t>(plane_count(format) * tile.rows.size());
}

Patch<void> Band::at(std::byte* memory) const {
    const auto pitch = static_cast<std::ptrdiff_t>(plane_size_) * plane_count(format_);
    View view{memory, tile_.columns.size(), tile_.rows.size(), format_, pitch};
    for (int n = 1; n < std::min(plane_count(format_), 3); ++n)
        view.planes[n - 1] = {memory + n * plane_size_, pitch};
    return {view, tile_.columns.begin, tile_.rows.begin, nullptr,
            static_cast<std::size_t>(view.width) >= granule};
}

std::int64_t even_strip_width(const BoundNode& lap, std::int64_t columns, std::int64_t group) {
    // A halo makes a little more than a strip, which is not worth two.
    const std::int64_t wanted = lap.geometry.strip_width;
    const std::int64_t width = divide_up(columns, fitting(columns + wanted * 3 / 4, wanted));
    constexpr auto whole = static_cast<std::int64_t>(granule);
    return round_up(width, wanted < whole ? group : std::lcm(group, whole));
}

std::int64_t relayed_rows(const BoundNode& lap, std::int64_t columns) {
    const std::int64_t row_size =
        round_up<std::int64_t>(columns, granule) * static_cast<std::int64_t>(lap.node->target.pixel_size());
    return std::clamp(lap.geometry.least_rows, fitting(relayed_bytes, row_size),
                      fitting(most_relayed_bytes, row_size));
}

void run_laps(std::span<const BoundNode> laps, Input& source, Output& output, const Tile& tile) {
    const BoundNode& last = laps.back();
    if (laps.size() == 1) return last.node->run(last.geometry, source, output, tile);
    Relay relay(laps.first(laps.size() - 1), source);
    last.node->run(last.geometry, relay, output, tile);
}

}  // namespace pixweld::cpu
