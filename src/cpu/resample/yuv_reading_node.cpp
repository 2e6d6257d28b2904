// The node that converts 4:2:2 or 4:2:0 YUV to RGB: see yuv_nodes.hpp.
#include <algorithm>
#include <utility>

#include "core/numbers.hpp"
#include "cpu/resample/yuv_nodes.hpp"
#include "cpu/stencil/ring.hpp"

namespace pixweld::cpu {
namespace {

/// The strip width at which the node's rows of floats fit in the L1 cache.
constexpr std::int64_t reading_width = 4096;

/// How the work after the colour matrix is divided. The SIMD routine may reorder, round and interleave the
/// channels itself, and the pointwise chain `rest` does what remains.
struct OutputPlan {
    NodeRoutines::Result result = NodeRoutines::float_planes;
    FromYuv row = {};
    std::array<int, 3> planes = {0, 1, 2};  ///< The result planes that take red, green and blue.
    OpChain rest;
};

OutputPlan output_plan_of(const OpChain& chain, std::size_t conversion_operations,
                          const NodeRoutines& routines) {
    const std::size_t count = chain.operations.size();
    const auto* select = conversion_operations < count
                             ? std::get_if<Select>(&chain.operations[conversion_operations].primitive)
                             : nullptr;
    const std::vector<int> picks = select != nullptr ? select->picks : std::vector{0, 1, 2};
    const std::size_t selected = conversion_operations + (select != nullptr ? 1 : 0);
    const bool encodes = chain.source_type == SampleType::u8 && chain.target_type == SampleType::u8 &&
                         selected == count && routines.from_yuv[0][NodeRoutines::byte_planes] != nullptr;
    OutputPlan plan{.result = encodes ? NodeRoutines::byte_planes : NodeRoutines::float_planes};

    std::vector<int> colors = picks;
    const bool fills = picks.size() == 4 && (picks.front() < 0 || picks.back() < 0) && select->fill == 255;
    if (fills) colors.erase(picks.front() < 0 ? colors.begin() : colors.end() - 1);
    if (encodes && chain.target_arrangement.is_interleaved() &&
        (colors == std::vector{0, 1, 2} || colors == std::vector{2, 1, 0})) {
        plan.result = fills ? NodeRoutines::byte_quadruples : NodeRoutines::byte_triples;
        plan.row = {.blue_first = colors[0] == 2, .fill_first = picks.front() < 0, .fill = 255};
        conversion_operations = selected;
    } else if (std::ranges::is_permutation(picks, plan.planes)) {
        for (int n = 0; n < 3; ++n) plan.planes[picks[n]] = n;
        conversion_operations = selected;
    }
    plan.rest = pointwise_part(chain, conversion_operations, count,
                               encodes ? SampleType::u8 : SampleType::f32, chain.target_type);
    return plan;
}

/// `columns`, which begin at a pixel group, with the group before them and the pair of pixels after them.
Interval with_chroma_neighbours(Interval columns, std::int64_t group, std::int64_t width) {
    return {std::max<std::int64_t>(columns.begin - group, 0), std::min(columns.end + 2, width)};
}

/// Decodes the chroma of a range of columns to floats, with one more sample beyond each end. It caches the
/// last two rows.
class ChromaRows {
public:
    ChromaRows(const StoredInput& input, Interval columns, const Routines& routines)
        : patch_(input.patch()), routines_(routines) {
        columns_ = with_chroma_neighbours(columns, patch_.packer->packing().group, input.size().width);
        skipped_ = static_cast<std::size_t>(columns.begin - columns_.begin) / 2;
        count_ = static_cast<std::size_t>(divide_up<std::int64_t>(columns_.size(), 2));
        pitch_ = plane_size_for((round_up(count_, granule) + 2 * granule) * sizeof(float)) / sizeof(float);
        // Planes 0 to 3 cache two rows of U and V, 4 and 5 hold their blends, and 6 is for unpacking.
        memory_ = reinterpret_cast<float*>(scratch_.reserve(7 * pitch_ * sizeof(float)));
        std::fill_n(memory_, 7 * pitch_, 0.0F);
    }

    /// The stored chroma row that belongs to image row `y`.
    const float* stored(int channel, std::int64_t y) {
        const std::int64_t row = y / patch_.packer->packing().down;
        const std::size_t slot = 2 * static_cast<std::size_t>(row % 2) + static_cast<std::size_t>(channel);
        float* first = plane(slot) - skipped_;
        if (std::exchange(cached_rows_[slot], row) == row) return plane(slot);
        const std::byte* code_values = patch_.packer->unpack(patch_.view, channel, y - patch_.y, columns_,
                                                             reinterpret_cast<std::byte*>(plane(6)));
        routines_.decode[static_cast<std::size_t>(patch_.view.format.type)](code_values, first,
                                                                            round_up(count_, granule));
        first[-1] = first[0];
        first[count_] = first[count_ - 1];
        return plane(slot);
    }

    /// The chroma of image row `y`, blended with that of image row `other`, which has the weight `share`.
    const float* between(int channel, std::int64_t y, std::int64_t other, float share) {
        const float* const rows[] = {stored(channel, y) - skipped_, stored(channel, other) - skipped_};
        const float weights[] = {1 - share, share, 0};
        float* first = plane(4 + static_cast<std::size_t>(channel)) - skipped_;
        routines_.mix(rows, 2, nullptr, weights, first, round_up(count_, granule));
        first[-1] = first[0];
        first[count_] = first[count_ - 1];
        return first + skipped_;
    }

private:
    float* plane(std::size_t index) const { return memory_ + index * pitch_ + widest_lanes + skipped_; }

    const Patch<const void>& patch_;
    const Routines& routines_;
    Interval columns_;
    std::size_t skipped_;
    std::size_t count_;
    std::size_t pitch_;
    Scratch scratch_;
    float* memory_;
    std::array<std::int64_t, 4> cached_rows_ = {-1, -1, -1, -1};
};

class YuvReadingNode final : public Node {
public:
    YuvReadingNode(const OpChain& chain, std::size_t conversion_operations, OutputPlan plan,
                   const Routines& routines)
        : Node(chain),
          routines_(routines),
          result_(plan.result),
          row_(plan.row),
          planes_(plan.planes),
          rest_(std::move(plan.rest), routines) {
        const std::vector<float>& centring =
            std::get<Tone>(chain.operations[conversion_operations - 2].primitive).constants;
        const std::vector<float>& matrix =
            std::get<Matrix>(chain.operations[conversion_operations - 1].primitive).constants;
        // The tone has a gain and an offset for each channel. The matrix has the rows red, green and blue,
        // each with the weights of U, V and Y and an offset.
        row_.offsets = {centring[1], centring[3], centring[5]};
        row_.luma_weight = matrix[2];
        row_.red_weight = matrix[1];
        row_.green_weights = {matrix[4], matrix[5]};
        row_.blue_weight = matrix[8];
        for (std::size_t n = 0; n + 2 < conversion_operations; ++n) {
            const Stencil& stencil = *chain.stencil_at(n);
            (stencil.radius_y > 0 ? above_ : row_.left) = stencil.constants.front();
            (stencil.radius_y > 0 ? below_ : row_.right) = stencil.constants.back();
        }
    }

    NodeGeometry geometry_for(Size input) const override {
        return {input, input, reading_width, 8, reading_width};
    }

    void run(const NodeGeometry& geometry, Input& given, Output& output, const Tile& tile) const override {
        const auto& input = dynamic_cast<const StoredInput&>(given);
        const Patch<const void>& patch = input.patch();
        const std::int64_t skipped = tile.columns.begin % patch.packer->packing().group;
        const Interval columns{tile.columns.begin - skipped, tile.columns.end};
        const auto count = round_up<std::size_t>(columns.size(), granule);
        const bool makes_pixels = result_ >= NodeRoutines::byte_triples;
        const std::size_t plane_size = plane_size_for((count + granule) * sizeof(float));
        Scratch scratch;
        // Three planes for the results, and one for unpacked luma.
        std::byte* const memory = scratch.reserve(4 * plane_size);
        const std::array<std::byte*, 3> buffers = {memory, memory + plane_size, memory + 2 * plane_size};
        const std::size_t result_size = size_of(rest_.chain().source_type);
        std::array<const std::byte*, 3> results{};
        for (std::size_t n = 0; n < 3; ++n) {
            // Clear the padding: stale bytes there could be subnormal floats, which are slow.
            std::fill_n(buffers[n] + count * result_size, granule * result_size, std::byte{});
            results[n] = buffers[n] + skipped * result_size;
        }
        const PointwiseEngine::Source converted =
            makes_pixels ? PointwiseEngine::Source{memory + skipped * target.channels}
                         : PointwiseEngine::Source{.planes = results.data()};

        const auto convert = routines_.nodes->from_yuv[patch.packer->sample_size() - 1][result_];
        ChromaRows chroma(input, columns, routines_);
        FromYuv row = row_;
        row.count = count;
        for (std::int64_t y = tile.rows.begin; y < tile.rows.end; ++y) {
            row.planes_ahead = patch.packer->rows_ahead(patch.view, y - patch.y, columns.begin);
            row.pixels_ahead = row_ahead(output.lookahead(y + 1, columns.begin), memory);
            row.luma =
                patch.packer->unpack(patch.view, device::luma, y - patch.y, columns, memory + 3 * plane_size);
            const std::int64_t other = y % 2 == 0 ? y - 1 : y + 1;
            const float share = other < 0 || other == geometry.input.height ? 0 : other < y ? above_ : below_;
            for (int n = 0; n < 2; ++n)
                row.chroma[n] = share == 0 ? chroma.stored(n, y) : chroma.between(n, y, other, share);

            // Where possible, the routine writes directly to the output.
            const bool is_final = skipped == 0 && rest_.is_copy();
            std::byte* const* planes = is_final ? output.planes(y, columns) : nullptr;
            const bool pixels = is_final && makes_pixels && columns.size() % granule == 0;
            for (int n = 0; n < 3; ++n)
                row.results[n] = (planes != nullptr ? planes : buffers.data())[planes_[n]];
            if (pixels) row.results[0] = output.pixels(y, columns.begin);
            convert(row);
            if (planes == nullptr && !pixels) output.write(rest_, converted, y, tile.columns);
        }
    }

    std::string_view name() const override { return "YUV to RGB"; }

    std::string describe() const override { return describe_range(0, chain().operations.size()); }

private:
    /// The node unpacks whole pixel groups. It also loads the chroma on either side of them, even if the
    /// chain does not interpolate it.
    Tile aligned_input(const NodeGeometry& geometry, const Tile& /*tile*/,
                       const Tile& required) const override {
        const std::int64_t group = chain().source_arrangement.packing->group;
        const Interval groups{required.columns.begin / group * group, required.columns.end};
        return {with_chroma_neighbours(groups, group, geometry.input.width), required.rows};
    }

    const Routines& routines_;
    NodeRoutines::Result result_;
    FromYuv row_;  ///< The arguments that are the same for all rows.
    std::array<int, 3> planes_;
    PointwiseEngine rest_;

    // The vertical counterparts of FromYuv::left and FromYuv::right.
    float above_ = 0;
    float below_ = 0;
};

/// Whether `primitive` only adds an offset to each of three channels, as Builder::read_yuv does first.
bool is_centring(const Primitive& primitive) {
    const auto* tone = std::get_if<Tone>(&primitive);
    return tone != nullptr && tone->function.index == tone_function<device::Affine>.index &&
           tone->sets == 3 && tone->constants[0] == 1 && tone->constants[2] == 1 && tone->constants[4] == 1;
}

/// Whether `primitive` is a 3x3 matrix whose only non-zero weights are those that FromYuv has fields for.
bool is_yuv_matrix(const Primitive& primitive) {
    const auto* matrix = std::get_if<Matrix>(&primitive);
    if (matrix == nullptr || matrix->rows != 3 || matrix->columns != 3) return false;
    const std::vector<float>& all = matrix->constants;
    const float luma = all[2];
    return luma > 0 &&
           all == std::vector<float>{0, all[1], luma, 0, all[4], all[5], luma, 0, all[8], 0, luma, 0};
}

}  // namespace

std::size_t yuv_reading_operations(const OpChain& chain) {
    const Packing* packing = chain.source_arrangement.packing;
    if (packing == nullptr || packing->across != 2 || packing->down > 2) return 0;
    const std::vector<Operation>& all = chain.operations;
    std::size_t n = 0;
    for (const bool down : {true, false}) {
        const Stencil* stencil = n < all.size() ? chain.stencil_at(n) : nullptr;
        if (stencil != nullptr && stencil->is_chroma_filter &&
            (down ? stencil->radius_y : stencil->radius_x) == 1)
            ++n;
    }
    return n + 2 <= all.size() && is_centring(all[n].primitive) && is_yuv_matrix(all[n + 1].primitive) ? n + 2
                                                                                                       : 0;
}

std::unique_ptr<Node> make_yuv_reading_node(const OpChain& chain, const Routines& routines) {
    const std::size_t conversion_operations = yuv_reading_operations(chain);
    return std::make_unique<YuvReadingNode>(chain, conversion_operations,
                                            output_plan_of(chain, conversion_operations, *routines.nodes),
                                            routines);
}

}  // namespace pixweld::cpu
