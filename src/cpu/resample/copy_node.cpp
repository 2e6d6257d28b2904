// The nodes for resamples that only copy pixels: crops, flips, nearest-neighbour resizes and transpositions.
// Pointwise operations do not depend on a pixel's position, so a node applies all of them after the copy.
#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "core/numbers.hpp"
#include "cpu/schedule/node.hpp"
#include "cpu/stencil/ring.hpp"
#include "ir/describe.hpp"

namespace pixweld::cpu {
namespace {

/// A transposition works on blocks of about this size, so that it reads and writes whole cache lines.
constexpr std::int64_t transpose_block_side = 128;
constexpr std::int64_t transpose_block_bytes = 256 << 10;

/// Calls `work(size)`, passing common sizes as compile-time constants.
template <class Work>
void with_known_size(std::size_t size, const Work& work) {
    const auto try_sizes = [&]<std::size_t... Sizes>(std::index_sequence<Sizes...>) {
        return ((size == Sizes && (work(std::integral_constant<std::size_t, Sizes>()), true)) || ...);
    };
    if (!try_sizes(std::index_sequence<1, 2, 3, 4, 6, 8, 12, 16>())) work(size);
}

/// Scratch rows for pixels that have been moved. They are interleaved or planar, like their source.
class MovedRows {
public:
    MovedRows(const OpChain& chain, std::int64_t width, std::int64_t height)
        : channels_(chain.source_channels),
          sample_size_(size_of(chain.source_type)),
          plane_size_(plane_size_for(round_up<std::size_t>(width + granule / 4, granule) * sample_size_)),
          used_bytes_(static_cast<std::size_t>(width) * sample_size_),
          height_(height),
          memory_(scratch_.reserve(pitch() * static_cast<std::size_t>(height))) {}

    std::size_t pitch() const { return plane_size_ * static_cast<std::size_t>(channels_); }

    /// Calls `move(from, to, size)` for each plane of `source`. `to` is that plane's first row in this
    /// buffer, and `size` is the byte size of one element: a sample if planar, a pixel if interleaved.
    template <class Move>
    void take(PointwiseEngine::Source source, const Move& move) {
        if (source.planes == nullptr)
            return with_known_size(sample_size_ * channels_,
                                   [&](auto size) { move(source.pixels, memory_, size); });
        // Clear the padding: stale bytes there could be subnormal floats, which are slow.
        for (std::int64_t n = 0; !is_planar_ && n < height_ * channels_; ++n)
            std::memset(memory_ + n * plane_size_ + used_bytes_, 0, plane_size_ - used_bytes_);
        is_planar_ = true;
        with_known_size(sample_size_, [&](auto size) {
            for (int n = 0; n < channels_; ++n) move(source.planes[n], memory_ + n * plane_size_, size);
        });
    }

    PointwiseEngine::Source row(std::int64_t y) {
        const std::byte* first = memory_ + y * pitch();
        if (!is_planar_) return {first};
        for (int n = 0; n < channels_; ++n) planes_[n] = first + n * plane_size_;
        return {.planes = planes_.data()};
    }

private:
    int channels_;
    std::size_t sample_size_;
    std::size_t plane_size_;
    std::size_t used_bytes_;
    std::int64_t height_;
    Scratch scratch_;
    std::byte* memory_;
    bool is_planar_ = false;
    std::array<const std::byte*, max_planes> planes_;
};

OpChain without_resamples(OpChain chain) {
    std::erase_if(chain.operations, [](const Operation& operation) {
        return std::holds_alternative<Resample>(operation.primitive);
    });
    return pointwise_part(chain, 0, chain.operations.size(), chain.source_type, chain.target_type);
}

/// Reverses a row of `count` elements of `size` bytes, as far as whole byte shuffles reach. Returns the
/// number of elements written to `to`. The caller copies the rest.
std::size_t reverse_with_shuffles(const NodeRoutines& routines, const std::byte* from, std::byte* to,
                                  std::size_t size, std::size_t count) {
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

/// A node that moves pixels, and then applies all its pointwise operations.
class CopyNode : public Node {
public:
    CopyNode(const OpChain& chain, std::size_t resample_index, const Routines& routines)
        : Node(chain), pointwise_(without_resamples(chain), routines), first_resample_(resample_index) {}

    std::string describe() const override {
        return describe_range(first_resample_,
                              first_resample_ + fused_resample_count(chain(), first_resample_)) +
               describe_operations(pointwise_.chain());
    }

protected:
    const PointwiseEngine& pointwise() const { return pointwise_; }

private:
    PointwiseEngine pointwise_;
    std::size_t first_resample_;
};

/// A crop, a flip or a nearest-neighbour resize.
class NearestNode final : public CopyNode {
public:
    NearestNode(const OpChain& chain, std::size_t resample_index, const Routines& routines)
        : CopyNode(chain, resample_index, routines),
          routines_(*routines.nodes),
          resample_(*chain.resample_at(resample_index)) {}

    NodeGeometry geometry_for(Size input) const override {
        const AxisMap map = resample_.across(input);
        const std::int64_t width = streaming_width(pointwise().chain());
        return {input, resample_.size_after(input),
                std::clamp<std::int64_t>(width * map.to / map.from, 1, width), 1, width};
    }

    void load_taps(NodeGeometry& geometry) const override {
        const AxisMap map = resample_.across(geometry.input);
        if (!map.only_shifts()) geometry.across = taps_of(map);
    }

    void run(const NodeGeometry& geometry, Input& input, Output& output, const Tile& tile) const override {
        const AxisMap down = resample_.down(geometry.input);
        const Tile sources{resample_.across(geometry.input).sources_of(tile.columns),
                           down.sources_of(tile.rows)};
        MovedRows moved(pointwise().chain(), geometry.across ? tile.columns.size() : 0, 1);
        const auto pick = [&](const std::byte* from, std::byte* to, auto size) {
            const std::int32_t* columns = geometry.across->firsts.data();
            const std::int64_t first = sources.columns.begin;
            const std::size_t done =
                resample_.kind == Resample::Kind::flip_across
                    ? reverse_with_shuffles(routines_, from, to, size,
                                            static_cast<std::size_t>(tile.columns.size()))
                    : 0;
            to += done * size;
#pragma GCC unroll 4
            for (std::int64_t x = tile.columns.begin + static_cast<std::int64_t>(done),
                              end = tile.columns.end;
                 x < end; ++x, to += size)
                std::memcpy(to, from + (columns[x] - first) * size, size);
        };

        input.expect({sources.rows});
        PointwiseEngine::Source row;
        for (std::int64_t y = tile.rows.begin, current_source = -1; y < tile.rows.end; ++y) {
            const std::int64_t source = down.sources_of({y, y + 1}).begin;
            if (std::exchange(current_source, source) != source) {
                row = input.read(source, sources.columns);
                if (geometry.across) {
                    moved.take(row, pick);
                    row = moved.row(0);
                }
            }
            output.write(pointwise(), row, y, tile.columns);
        }
    }

    bool runs_in_place() const override { return resample_.kind == Resample::Kind::flip_across; }

    std::string_view name() const override { return "copy"; }

private:
    const NodeRoutines& routines_;
    Resample resample_;
};

/// A transposition, fused with a flip that follows it. Together the two are a rotation by 90 degrees.
class TransposeNode final : public CopyNode {
public:
    TransposeNode(const OpChain& chain, std::size_t resample_index, const Routines& routines)
        : CopyNode(chain, resample_index, routines),
          block_rows_(std::clamp<std::int64_t>(transpose_block_bytes / transpose_block_side /
                                                   static_cast<std::int64_t>(chain.source_pixel_size()),
                                               batch_rows, transpose_block_side)) {
        const Resample* flip =
            fused_resample_count(chain, resample_index) > 1 ? chain.resample_at(resample_index + 1) : nullptr;
        flips_across_ = flip != nullptr && flip->kind == Resample::Kind::flip_across;
        flips_down_ = flip != nullptr && flip->kind == Resample::Kind::flip_down;
    }

    NodeGeometry geometry_for(Size input) const override {
        return {input, {input.height, input.width}, transpose_block_side, block_rows_, block_rows_};
    }

    void run(const NodeGeometry& geometry, Input& input, Output& output, const Tile& tile) const override {
        constexpr std::int64_t prefetch_rows = 8;
        const std::int64_t direction = flips_across_ ? -1 : 1;
        MovedRows moved(pointwise().chain(), tile.columns.size(), std::min(block_rows_, tile.rows.size()));
        input.expect({untransposed(geometry, tile).rows});
        for (std::int64_t top = tile.rows.begin; top < tile.rows.end; top += block_rows_) {
            const Interval rows{top, std::min(top + block_rows_, tile.rows.end)};
            const Tile sources = untransposed(geometry, {tile.columns, rows});
            std::int64_t y = flips_across_ ? sources.rows.end - 1 : sources.rows.begin;
            for (std::int64_t x = 0; x < tile.columns.size(); ++x, y += direction) {
                prefetch(input.lookahead(y + direction * prefetch_rows, sources.columns.begin), rows.size());
                moved.take(input.read(y, sources.columns),
                           [&](const std::byte* from, std::byte* to, auto size) {
                               copy_row_to_column(from, to + x * size, size, moved.pitch(),
                                                  static_cast<std::size_t>(rows.size()));
                           });
            }
            for (std::int64_t n = 0; n < rows.size(); ++n)
                output.write(pointwise(), moved.row(flips_down_ ? rows.size() - 1 - n : n), top + n,
                             tile.columns);
        }
    }

    std::string_view name() const override { return "transpose"; }

private:
    /// Where the pixels of `block` lie in the input.
    Tile untransposed(const NodeGeometry& geometry, const Tile& block) const {
        const auto flipped = [](Interval part, std::int64_t size) {
            return Interval{size - part.end, size - part.begin};
        };
        return {flips_down_ ? flipped(block.rows, geometry.output.height) : block.rows,
                flips_across_ ? flipped(block.columns, geometry.output.width) : block.columns};
    }

    /// Copies a row into a column. Each element is copied as a power of two of bytes, which is faster. The
    /// next column overwrites the excess.
    template <class ByteCount>
    static void copy_row_to_column(const std::byte* from, std::byte* to, ByteCount size, std::size_t pitch,
                                   std::size_t count) {
        const std::size_t rounded = std::bit_ceil<std::size_t>(size);
#pragma GCC unroll 4
        for (; count > 1; --count, from += size, to += pitch) std::memcpy(to, from, rounded);
        std::memcpy(to, from, size);
    }

    std::int64_t block_rows_;
    bool flips_across_;
    bool flips_down_;
};

}  // namespace

std::size_t fused_resample_count(const OpChain& chain, std::size_t resample_index) {
    using enum Resample::Kind;
    const Resample* next =
        resample_index + 1 < chain.operations.size() ? chain.resample_at(resample_index + 1) : nullptr;
    const bool flips = next != nullptr && (next->kind == flip_across || next->kind == flip_down);
    return flips && chain.resample_at(resample_index)->kind == transpose ? 2 : 1;
}

std::unique_ptr<Node> make_copy_node(const OpChain& chain, std::size_t resample_index,
                                     const Routines& routines) {
    if (chain.resample_at(resample_index)->kind == Resample::Kind::transpose)
        return std::make_unique<TransposeNode>(chain, resample_index, routines);
    return std::make_unique<NearestNode>(chain, resample_index, routines);
}

}  // namespace pixweld::cpu
