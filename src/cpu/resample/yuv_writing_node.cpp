// The node that converts RGB to 4:2:2 or 4:2:0 YUV: see yuv_nodes.hpp.
#include <algorithm>

#include "core/numbers.hpp"
#include "cpu/resample/yuv_nodes.hpp"
#include "cpu/stencil/ring.hpp"
#include "ir/describe.hpp"

namespace pixweld::cpu {
namespace {

/// The size of one input row of a strip. The node before may have to keep dozens of such rows in cache.
constexpr std::size_t writing_bytes = 10 << 10;
constexpr int longest_chroma_filter = 5;

/// The non-zero taps of a chroma filter, in the form that Routines::mix takes. The default is the identity.
struct ChromaTaps {
    ChromaTaps() = default;
    explicit ChromaTaps(const Stencil& stencil) {
        const int radius = std::max(stencil.radius_x, stencil.radius_y);
        offsets.clear();
        weights.clear();
        for (int n = -radius; n <= radius; ++n) {
            if (stencil.constants[n + radius] == 0) continue;
            offsets.push_back(n);
            weights.push_back(stencil.constants[n + radius]);
        }
        weights.push_back(0);  // The offset, which Routines::mix expects after the weights.
    }

    int count() const { return static_cast<int>(offsets.size()); }

    /// `results`, widened by the taps of its even positions, on an axis of length `size`. It must begin at an
    /// even position.
    Interval with_taps(Interval results, std::int64_t size) const {
        const std::int64_t last = (results.end - 1) / 2 * 2;
        return {std::max<std::int64_t>(results.begin + std::min(offsets.front(), 0), 0),
                std::min(std::max(last + offsets.back() + 1, results.end), size)};
    }

    std::vector<int> offsets = {0};
    std::vector<float> weights = {1, 0};
};

/// The parameters of a conversion, which all tiles share.
struct YuvWriting {
    const Routines& routines;
    PointwiseEngine before;
    std::vector<float> matrix;
    ChromaTaps across;
    ChromaTaps down;
    SampleType type;
};

/// Converts and subsamples one tile.
class TileSubsampler {
public:
    TileSubsampler(const YuvWriting& writing, Input& input, const Patch<void>& target, const Tile& tile,
                   const Tile& sources)
        : writing_(writing),
          input_(input),
          target_(target),
          tile_(tile),
          sources_(sources),
          count_(round_up<std::size_t>(sources.columns.size(), granule)),
          chroma_count_(round_up<std::size_t>(divide_up<std::int64_t>(tile.columns.size(), 2), granule)),
          plane_size_(plane_size_for((count_ + 2 * granule) * sizeof(float))),
          memory_(scratch_.reserve(planes * plane_size_)) {
        // Clear the padding: stale bytes there could be subnormal floats, which are slow.
        const auto used = static_cast<std::size_t>(sources.columns.size());
        for (int n = 0; n < 3; ++n) std::fill(floats(colors + n) + used, floats(colors + n) + count_, 0.0F);
        for (int n = 0; n < 4; ++n) std::fill_n(floats(halves + n) + count_ / 2, granule, 0.0F);
    }

    void run() {
        const Packer& packer = *target_.packer;
        const int down = packer.packing().down;
        input_.expect({sources_.rows});
        std::int64_t next = tile_.rows.begin;  // The first row whose chroma is still to be written.
        for (std::int64_t y = sources_.rows.begin; y < sources_.rows.end; ++y) {
            std::array<const std::byte*, 3> samples = {bytes(code_values), bytes(code_values + 1),
                                                       convert(y)};
            for (int channel = 0; channel < 2; ++channel) filter_across(channel, y);
            const std::int64_t last = input_.size().height - 1;
            for (; next < tile_.rows.end && std::min(next + writing_.down.offsets.back(), last) <= y;
                 next += down) {
                for (int channel = 0; channel < 2; ++channel)
                    encode(filter_down(channel, next), code_values + channel, chroma_count_);
                for (int plane = 1; plane < packer.packing().planes; ++plane)
                    packer.pack(target_.view, plane, next - target_.y, tile_.columns, samples);
            }
            if (y >= tile_.rows.begin && y < tile_.rows.end)
                packer.pack(target_.view, 0, y - target_.y, tile_.columns, samples);
        }
    }

private:
    // The index of the first scratch plane of each kind: RGB, luma, the even and odd columns of U and V, one
    // vertical sum, the code values of U, V and Y, and the ring buffer of horizontally filtered chroma.
    static constexpr int colors = 0, luma = 3, halves = 4, sums = 8, code_values = 9, ring = 12;
    static constexpr int planes = ring + 2 * longest_chroma_filter;

    float* floats(int plane) const {
        return reinterpret_cast<float*>(memory_ + plane * plane_size_) + widest_lanes;
    }
    std::byte* bytes(int plane) const { return reinterpret_cast<std::byte*>(floats(plane)); }

    float* ring_row(int channel, std::int64_t y) const {
        return floats(ring + 2 * static_cast<int>(y % writing_.down.count()) + channel);
    }

    /// The address of the chroma of column `x`, which may lie just outside the source columns. Even and odd
    /// columns have separate planes.
    float* chroma_at(int channel, std::int64_t x) const {
        const std::int64_t place = x - sources_.columns.begin;
        return floats(halves + 2 * channel + static_cast<int>(place & 1)) + (place >> 1);
    }

    void encode(const float* values, int plane, std::size_t count) const {
        writing_.routines.encode[static_cast<std::size_t>(writing_.type)](values, 1, bytes(plane), count);
    }

    /// Applies the colour matrix to row `y`, and returns the luma code values of the tile's columns.
    const std::byte* convert(std::int64_t y) {
        const std::array<std::byte*, 3> buffers = {bytes(colors), bytes(colors + 1), bytes(colors + 2)};
        PointwiseEngine::Source source = input_.read(y, sources_.columns);
        if (source.planes == nullptr || !writing_.before.is_copy()) {
            writing_.before.run(source, {.planes = buffers.data()},
                                static_cast<std::size_t>(sources_.columns.size()), pointwise_scratch());
            source.planes = buffers.data();
        }
        const auto& routines =
            writing_.routines.nodes->to_yuv[writing_.before.chain().target_type == SampleType::u8];
        const bool encodes =
            writing_.type == SampleType::u8 && routines[NodeRoutines::byte_planes] != nullptr;
        routines[encodes ? NodeRoutines::byte_planes : NodeRoutines::float_planes](
            {source.planes,
             writing_.matrix.data(),
             bytes(encodes ? code_values + 2 : luma),
             {{{floats(halves), floats(halves + 1)}, {floats(halves + 2), floats(halves + 3)}}},
             count_,
             target_.packer->rows_ahead(target_.view, y - target_.y, tile_.columns.begin),
             row_ahead(input_.lookahead(y + 1, sources_.columns.begin), memory_)});
        if (!encodes) encode(floats(luma), code_values + 2, count_);
        return bytes(code_values + 2) +
               (tile_.columns.begin - sources_.columns.begin) * size_of(writing_.type);
    }

    void filter_across(int channel, std::int64_t y) const {
        const auto [begin, end] = sources_.columns;
        for (int beyond = 1; beyond <= longest_chroma_filter / 2; ++beyond) {
            *chroma_at(channel, begin - beyond) = *chroma_at(channel, begin);
            *chroma_at(channel, end - 1 + beyond) = *chroma_at(channel, end - 1);
        }
        const ChromaTaps& taps = writing_.across;
        std::array<const float*, longest_chroma_filter> rows{};
        for (int n = 0; n < taps.count(); ++n)
            rows[n] = chroma_at(channel, tile_.columns.begin + taps.offsets[n]);
        writing_.routines.mix(rows.data(), taps.count(), nullptr, taps.weights.data(), ring_row(channel, y),
                              chroma_count_);
    }

    const float* filter_down(int channel, std::int64_t y) const {
        const ChromaTaps& taps = writing_.down;
        if (taps.count() == 1) return ring_row(channel, y);
        std::array<const float*, longest_chroma_filter> rows{};
        for (int n = 0; n < taps.count(); ++n)
            rows[n] =
                ring_row(channel, std::clamp<std::int64_t>(y + taps.offsets[n], 0, input_.size().height - 1));
        writing_.routines.mix(rows.data(), taps.count(), nullptr, taps.weights.data(), floats(sums),
                              chroma_count_);
        return floats(sums);
    }

    const YuvWriting& writing_;
    Input& input_;
    const Patch<void>& target_;
    Tile tile_;
    Tile sources_;
    std::size_t count_;         ///< The number of source columns, rounded up to granules.
    std::size_t chroma_count_;  ///< The number of chroma samples in a row of the tile, rounded likewise.
    std::size_t plane_size_;
    Scratch scratch_;
    std::byte* memory_;
};

/// The pointwise chain before the colour matrix. If it only selects channels of u8, its result stays u8.
OpChain before_the_matrix(const OpChain& chain, std::size_t matrix) {
    const bool keeps_bytes = chain.type_at(static_cast<std::ptrdiff_t>(matrix)) == SampleType::u8;
    return pointwise_part(chain, 0, matrix, chain.source_type,
                          keeps_bytes ? SampleType::u8 : SampleType::f32);
}

class YuvWritingNode final : public Node {
public:
    YuvWritingNode(const OpChain& chain, std::size_t matrix, const Routines& routines)
        : Node(chain),
          writing_{
              routines,
              {before_the_matrix(chain, matrix), routines},
              std::get<Matrix>(chain.operations[matrix].primitive).constants,
              ChromaTaps(*chain.stencil_at(matrix + 1)),
              matrix + 2 < chain.operations.size() ? ChromaTaps(*chain.stencil_at(matrix + 2)) : ChromaTaps(),
              chain.target_type} {}

    NodeGeometry geometry_for(Size input) const override {
        const auto width = static_cast<std::int64_t>(
            std::max(writing_bytes / writing_.before.chain().source_pixel_size(), granule));
        return {input, input, width, 16 * (writing_.down.count() - 1) + 1, width};
    }

    void run(const NodeGeometry& geometry, Input& input, Output& output, const Tile& tile) const override {
        TileSubsampler(writing_, input, output.patch(), tile, chroma_window(geometry, tile)).run();
    }

    std::string_view name() const override { return "RGB to YUV"; }

    std::string describe() const override {
        const OpChain& before = writing_.before.chain();
        return describe_operations(before) +
               describe_range(before.operations.size(), chain().operations.size());
    }

private:
    /// `tile` with the pixels that its chroma samples are filtered from, starting at a whole pair.
    Tile chroma_window(const NodeGeometry& geometry, const Tile& tile) const {
        Tile window{writing_.across.with_taps(tile.columns, geometry.input.width),
                    writing_.down.with_taps(tile.rows, geometry.input.height)};
        window.columns.begin -= window.columns.begin % 2;
        return window;
    }

    /// The primitives filter chroma at every pixel, with symmetric windows that are padded with zero weights.
    /// The node filters only the samples that are stored, so it reads up to two pixels less on each side: for
    /// the usual 4:2:0, no row outside the tile. The nodes before it need not compute what it does not read.
    Tile aligned_input(const NodeGeometry& geometry, const Tile& tile,
                       const Tile& /*required*/) const override {
        return chroma_window(geometry, tile);
    }

    YuvWriting writing_;
};

}  // namespace

std::size_t yuv_writing_operations(const OpChain& chain) {
    const Packing* packing = chain.target_arrangement.packing;
    if (packing == nullptr || packing->across != 2 || packing->down > 2) return 0;
    const std::size_t count = 1 + static_cast<std::size_t>(packing->down);
    if (chain.operations.size() < count) return 0;
    const std::size_t first = chain.operations.size() - count;
    for (std::size_t n = 1; n < count; ++n) {
        const Stencil* stencil = chain.stencil_at(first + n);
        if (stencil == nullptr || !stencil->is_chroma_filter ||
            (n == 1 ? stencil->radius_y : stencil->radius_x) > 0 ||
            std::ssize(stencil->constants) > longest_chroma_filter) {
            return 0;
        }
    }
    const auto* matrix = std::get_if<Matrix>(&chain.operations[first].primitive);
    return matrix != nullptr && matrix->rows == 3 && matrix->columns == 3 ? count : 0;
}

std::unique_ptr<Node> make_yuv_writing_node(const OpChain& chain, const Routines& routines) {
    return std::make_unique<YuvWritingNode>(chain, chain.operations.size() - yuv_writing_operations(chain),
                                            routines);
}

}  // namespace pixweld::cpu
