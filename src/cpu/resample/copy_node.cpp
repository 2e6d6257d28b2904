// The legs for reshapes that copy. Pointwise operations do not care where a pixel is, so all come afterwards.
#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "core/numbers.hpp"
#include "cpu/schedule/node.hpp"
#include "cpu/stencil/ring.hpp"

namespace pixweld::cpu {
namespace {

/// A transposition turns blocks of about this size, so that it uses whole cache lines on both sides.
constexpr std::int64_t turned_side = 128;
constexpr std::int64_t turned_bytes = 256 << 10;

/// Calls `work` with the size, as a constant if it is a common one.
template <class Work>
void with_known_size(std::size_t size, const Work& work) {
    const auto among = [&]<std::size_t... Sizes>(std::index_sequence<Sizes...>) {
        return ((size == Sizes && (work(std::integral_constant<std::size_t, Sizes>()), true)) || ...);
    };
    if (!among(std::index_sequence<1, 2, 3, 4, 6, 8, 12, 16>())) work(size);
}

/// Rows of pixels that have been moved, interleaved or in planes as their source is.
class Moved {
public:
    Moved(const OpChain& chain, std::int64_t width, std::int64_t height)
        : channels_(chain.source_channels),
          sample_size_(size_of(chain.source_type)),
          plane_size_(plane_size_for(round_up<std::size_t>(width + granule / 4, granule) * sample_size_)),
          used_(static_cast<std::size_t>(width) * sample_size_),
          height_(height),
          memory_(scratch_.reserve(pitch() * static_cast<std::size_t>(height))) {}

    std::size_t pitch() const { return plane_size_ * static_cast<std::size_t>(channels_); }

    /// Calls `move` for each plane with its source, its first row here, and the size of what it moves.
    template <class Move>
    void take(PointwiseKernel::Source source, const Move& move) {
        if (source.planes == nullptr)
            return with_known_size(sample_size_ * channels_,
                                   [&](auto size) { move(source.pixels, memory_, size); });
        // Leftovers beside the samples might be slow subnormals.
        for (std::int64_t n = 0; !is_planar_ && n < height_ * channels_; ++n)
            std::memset(memory_ + n * plane_size_ + used_, 0, plane_size_ - used_);
        is_planar_ = true;
        with_known_size(sample_size_, [&](auto size) {
            for (int n = 0; n < channels_; ++n) move(source.planes[n], memory_ + n * plane_size_, size);
        });
    }

    PointwiseKernel::Source row(std::int64_t y) {
        const std::byte* first = memory_ + y * pitch();
        if (!is_planar_) return {first};
        for (int n = 0; n < channels_; ++n) planes_[n] = first + n * plane_size_;
        return {.planes = planes_.data()};
    }

private:
    int channels_;
    std::size_t sample_size_;
    std::size_t plane_size_;
    std::size_t used_;
    std::int64_t height_;
    Scratch scratch_;
    std::byte* memory_;
    bool is_planar_ = false;
    std::array<const std::byte*, max_planes> planes_;
};

OpChain without_reshapes(OpChain part) {
    std::erase_if(part.operations, [](const Operation& operation) {
        return std::holds_alternative<Resample>(operation.primitive);
    });
    return pointwise_part(part, 0, part.operations.size(), part.source_type, part.target_type);
}

/// Writes as many of the last of `count` things of `size` bytes as suit whole shuffles, last first.
std::size_t reverse_most(const LegRoutines& routines, const std::byte* from, std::byte* to, std::size_t size,
                         std::size_t count) {
    constexpr std::size_t block = sizeof(Shuffle::Indices);
    if (routines.unpack[0] == nullptr || 2 * size > block || count * size < block) return 0;
    const std::size_t step = block / size * size;
    Shuffle shuffle{-static_cast<std::ptrdiff_t>(step), step};
    for (std::size_t n = 0; n < step; ++n)
        shuffle.gather[n] = static_cast<std::uint8_t>(block - (n / size + 1) * size + n % size);
    const std::size_t steps = (count * size - block) / step + 1;
    routines.unpack[0](shuffle, from + count * size - block, to, steps);
    return steps * step / size;
}

/// Crops, flips and the nearest source.
class PickingLeg final : public Node {
public:
    PickingLeg(const OpChain& part, std::size_t resample, const Routines& routines)
        : Node(part),
          routines_(*routines.nodes),
          reshape_(*part.resample_at(resample)),
          stream_(without_reshapes(part), routines) {}

    NodeGeometry geometry_for(Size input) const override {
        const AxisMap map = reshape_.across(input);
        const std::int64_t width = streaming_width(stream_.chain());
        NodeGeometry geometry{input, reshape_.size_after(input),
                              std::clamp<std::int64_t>(width * map.to / map.from, 1, width), 1, width};
        if (!map.only_shifts()) geometry.across = taps_of(map);
        return geometry;
    }

    Tile sources_of(const NodeGeometry& geometry, const Tile& tile) const override {
        return {reshape_.across(geometry.input).sources_of(tile.columns),
                reshape_.down(geometry.input).sources_of(tile.rows)};
    }

    void run(const NodeGeometry& geometry, Input& input, Output& output, const Tile& tile) const override {
        const AxisMap down = reshape_.down(geometry.input);
        const Tile sources = sources_of(geometry, tile);
        Moved moved(stream_.chain(), geometry.across ? tile.columns.size() : 0, 1);
        const auto pick = [&](const std::byte* from, std::byte* to, auto size) {
            const std::int32_t* columns = geometry.across->firsts.data();
            const std::int64_t first = sources.columns.begin;
            const std::size_t done =
                reshape_.kind == Resample::Kind::flip_across
                    ? reverse_most(routines_, from, to, size, static_cast<std::size_t>(tile.columns.size()))
                    : 0;
            to += done * size;
#pragma GCC unroll 4
            for (std::int64_t x = tile.columns.begin + static_cast<std::int64_t>(done),
                              end = tile.columns.end;
                 x < end; ++x, to += size)
                std::memcpy(to, from + (columns[x] - first) * size, size);
        };

        input.expect({sources.rows});
        PointwiseKernel::Source row;
        for (std::int64_t y = tile.rows.begin, held = -1; y < tile.rows.end; ++y) {
            const std::int64_t source = down.sources_of({y, y + 1}).begin;
            if (std::exchange(held, source) != source) {
                row = input.read(source, sources.columns);
                if (geometry.across) {
                    moved.take(row, pick);
                    row = moved.row(0);
                }
            }
            output.write(stream_, row, y, tile.columns);
        }
    }

    bool keeps_rows() const override { return reshape_.kind == Resample::Kind::flip_across; }

private:
    const LegRoutines& routines_;
    Resample reshape_;
    PointwiseKernel stream_;
};

/// Takes in a flip that follows, as in a rotation.
class TransposingLeg final : public Node {
public:
    TransposingLeg(const OpChain& part, std::size_t resample, const Routines& routines)
        : Node(part),
          stream_(without_reshapes(part), routines),
          block_rows_(std::clamp<std::int64_t>(
              turned_bytes / turned_side / static_cast<std::int64_t>(part.source_pixel_size()), batch_rows,
              turned_side)) {
        const Resample* flip = reshapes_at(part, resample) > 1 ? part.resample_at(resample + 1) : nullptr;
        flips_across_ = flip != nullptr && flip->kind == Resample::Kind::flip_across;
        flips_down_ = flip != nullptr && flip->kind == Resample::Kind::flip_down;
    }

    NodeGeometry geometry_for(Size input) const override {
        return {input, {input.height, input.width}, turned_side, block_rows_, block_rows_};
    }

    Tile sources_of(const NodeGeometry& geometry, const Tile& tile) const override {
        const auto flipped = [](Interval part, std::int64_t size) {
            return Interval{size - part.end, size - part.begin};
        };
        return {flips_down_ ? flipped(tile.rows, geometry.output.height) : tile.rows,
                flips_across_ ? flipped(tile.columns, geometry.output.width) : tile.columns};
    }

    void run(const NodeGeometry& geometry, Input& input, Output& output, const Tile& tile) const override {
        constexpr std::int64_t ahead = 8;
        const std::int64_t direction = flips_across_ ? -1 : 1;
        Moved moved(stream_.chain(), tile.columns.size(), std::min(block_rows_, tile.rows.size()));
        input.expect({sources_of(geometry, tile).rows});
        for (std::int64_t top = tile.rows.begin; top < tile.rows.end; top += block_rows_) {
            const Interval rows{top, std::min(top + block_rows_, tile.rows.end)};
            const Tile sources = sources_of(geometry, {tile.columns, rows});
            std::int64_t y = flips_across_ ? sources.rows.end - 1 : sources.rows.begin;
            for (std::int64_t x = 0; x < tile.columns.size(); ++x, y += direction) {
                prefetch(input.lookahead(y + direction * ahead, sources.columns.begin), rows.size());
                moved.take(input.read(y, sources.columns), [&](const std::byte* from, std::byte* to,
                                                               auto size) {
                    spread(from, to + x * size, size, moved.pitch(), static_cast<std::size_t>(rows.size()));
                });
            }
            for (std::int64_t n = 0; n < rows.size(); ++n)
                output.write(stream_, moved.row(flips_down_ ? rows.size() - 1 - n : n), top + n,
                             tile.columns);
        }
    }

private:
    /// A row becomes a column. A power of two is moved at once, and the next column overwrites the excess.
    template <class ByteCount>
    static void spread(const std::byte* from, std::byte* to, ByteCount size, std::size_t pitch,
                       std::size_t count) {
        const std::size_t rounded = std::bit_ceil<std::size_t>(size);
#pragma GCC unroll 4
        for (; count > 1; --count, from += size, to += pitch) std::memcpy(to, from, rounded);
        std::memcpy(to, from, size);
    }

    PointwiseKernel stream_;
    std::int64_t block_rows_;
    bool flips_across_;
    bool flips_down_;
};

}  // namespace

std::size_t reshapes_at(const OpChain& chain, std::size_t resample) {
    using enum Resample::Kind;
    const Resample* next = resample + 1 < chain.operations.size() ? chain.resample_at(resample + 1) : nullptr;
    const bool flips = next != nullptr && (next->kind == flip_across || next->kind == flip_down);
    return flips && chain.resample_at(resample)->kind == transpose ? 2 : 1;
}

std::unique_ptr<Node> make_move_leg(const OpChain& part, std::size_t resample, const Routines& routines) {
    if (part.resample_at(resample)->kind == Resample::Kind::transpose)
        return std::make_unique<TransposingLeg>(part, resample, routines);
    return std::make_unique<PickingLeg>(part, resample, routines);
}

}  // namespace pixweld::cpu
