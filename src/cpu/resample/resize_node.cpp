// The node for a resize with an interpolating or averaging filter.
//
// It filters a batch of rows vertically and transposes the result. A vector then holds one column of the
// batch, so the horizontal filter also works on whole vectors, whatever the ratio. Both directions take their
// source in pieces of bounded size, which bounds the memory.
#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "core/numbers.hpp"
#include "cpu/schedule/node.hpp"
#include "cpu/stencil/ring.hpp"
#include "ir/describe.hpp"

namespace pixweld::cpu {
namespace {

/// The number of floats in a batch of rows, chosen so that a few batches fit in a small L2 cache.
constexpr std::int64_t batch_samples = 32 << 10;

/// The most source rows that one call of the vertical sums takes.
constexpr std::int64_t piece_rows = 24;

/// How many rows ahead to prefetch. A strip's rows are too short for the hardware prefetcher.
constexpr std::int64_t rows_ahead = 4;

/// The ring buffer retains the source rows that consecutive batches share, unless there are more than this.
constexpr std::int64_t max_shared_rows = 128;

constexpr std::int64_t batch_lanes = widest_lanes;

/// The rows in a batch: enough that one column fills several vectors, whose sums hide each other's latency.
std::int64_t batch_height(int channels) { return batch_lanes * count_that_fits(4, channels); }

/// The source columns that are filtered at a time, so that a batch has about `batch_samples` floats.
std::int64_t piece_columns(int channels) {
    return count_that_fits<std::int64_t>(batch_samples, channels * batch_height(channels) * granule) *
           granule;
}

/// The pitch, in floats, of a row of `count` floats.
std::size_t pitch_for(std::int64_t count) {
    return plane_size_for(round_up<std::size_t>(count, granule) * sizeof(float)) / sizeof(float);
}

/// The number of source positions that a result in the middle of the axis reads.
std::int64_t window_size(const AxisMap& map) { return map.sources_of({map.to / 2, map.to / 2 + 1}).size(); }

/// A resize with the pointwise operations before and after it.
struct Resize {
    Resample resample;
    PointwiseEngine before;
    PointwiseEngine after;
    const NodeRoutines& routines;
};

/// Resizes one tile.
class TileResizer {
public:
    TileResizer(const Resize& resize, const NodeGeometry& geometry, Input& input, const Tile& tile)
        : resize_(resize),
          geometry_(geometry),
          input_(input),
          tile_(tile),
          down_(resize.resample.down(geometry.input)),
          sources_(resize.resample.across(geometry.input).sources_of(tile.columns)),
          sums_in_double_(down_.has_long_sums() || resize.resample.across(geometry.input).has_long_sums()),
          channels_(resize.after.chain().source_channels),
          batch_height_(std::min(batch_height(channels_), round_up(tile.rows.size(), batch_lanes))),
          column_size_(static_cast<std::size_t>(batch_height_ * channels_)),
          // A tile may be somewhat wider than the preferred strip, so up to two pieces are taken as one.
          piece_width_(sources_.size() <= 2 * piece_columns(channels_) ? sources_.size()
                                                                       : piece_columns(channels_)),
          pitch_(pitch_for(piece_width_)),
          result_pitch_(pitch_for(tile.columns.size())) {
        const std::int64_t shared = window_size(down_) + 1;
        const bool shares = shared <= max_shared_rows && piece_width_ == sources_.size();
        ring_rows_ = std::min(std::max(piece_rows, shares ? shared : 0), down_.sources_of(tile.rows).size());
        allocate();
    }

    void run(Output& output) {
        input_.expect({down_.sources_of(tile_.rows)});
        for (std::int64_t top = tile_.rows.begin; top < tile_.rows.end; top += batch_height_) {
            const Interval rows{top, std::min(top + batch_height_, tile_.rows.end)};
            for (std::int64_t x = sources_.begin; x < sources_.end; x += piece_width_) {
                const Interval columns{x, std::min(x + piece_width_, sources_.end)};
                if (piece_width_ < sources_.size()) held_ = {};
                sum_down(rows, columns);
                sum_across(columns);
            }
            write_batch(rows, output);
        }
    }

private:
    std::size_t sum_size() const { return sums_in_double_ ? sizeof(double) : sizeof(float); }

    int filtered_channels() const { return channels_ - resize_.resample.nearest_channels; }

    void allocate() {
        const auto results = round_up<std::size_t>(tile_.columns.size(), granule);
        const std::size_t ring = pitch_ * static_cast<std::size_t>(channels_ * ring_rows_) * sizeof(float);
        const std::size_t sums = std::max(pitch_ * sum_size(), result_pitch_ * sizeof(float)) * column_size_;
        const std::size_t transposed =
            round_up<std::size_t>(piece_width_, widest_lanes) * column_size_ * sizeof(float);
        const std::size_t across = results * column_size_ * sum_size();
        const std::size_t narrowed =
            sums_in_double_ ? std::max(pitch_ * batch_height_, results * column_size_) : 0;
        std::byte* next = scratch_.reserve(ring + sums + transposed + across + narrowed * sizeof(float));
        const auto take = [&](std::size_t size) { return std::exchange(next, next + size); };
        ring_ = reinterpret_cast<float*>(take(ring));
        sums_ = take(sums);
        transposed_ = reinterpret_cast<float*>(take(transposed));
        horizontal_sums_ = take(across);
        rounded_sums_ = reinterpret_cast<float*>(next);

        // Clear the padding. It never reaches the result, but stale bytes there could be subnormal floats,
        // which are slow.
        for (std::int64_t n = 0; n < channels_ * ring_rows_; ++n)
            std::fill(ring_ + n * pitch_ + piece_width_, ring_ + (n + 1) * pitch_, 0.0F);
        const std::size_t used = static_cast<std::size_t>(tile_.columns.size()) * column_size_ * sum_size();
        std::memset(horizontal_sums_ + used, 0, across - used);

        columns_.resize(static_cast<std::size_t>(piece_width_));
        for (std::size_t x = 0; x < columns_.size(); ++x) columns_[x] = transposed_ + x * column_size_;
    }

    /// Source row `y` as consecutive planes of floats, loaded into the ring buffer if need be. Rows must be
    /// requested nearly in order.
    const float* source_row(std::int64_t y, Interval columns) {
        float* row = ring_ + y % ring_rows_ * channels_ * pitch_;
        if (y >= held_.begin && y < held_.end) return row;
        held_ = {y == held_.end ? std::max(held_.begin, y + 1 - ring_rows_) : y, y + 1};
        std::array<std::byte*, max_planes> planes;
        for (int n = 0; n < channels_; ++n) planes[n] = reinterpret_cast<std::byte*>(row + n * pitch_);
        prefetch(input_.lookahead(y + rows_ahead, columns.begin), columns.size());
        resize_.before.run(input_.read(y, columns), {.planes = planes.data()},
                           static_cast<std::size_t>(columns.size()), pointwise_scratch());
        return row;
    }

    const float* as_floats(const std::byte* sums, std::size_t count) const {
        if (!sums_in_double_) return reinterpret_cast<const float*>(sums);
        resize_.routines.round_sums(reinterpret_cast<const double*>(sums), rounded_sums_, count);
        return rounded_sums_;
    }

    /// Filters the source `columns` vertically for the result `rows`, and leaves the sums in `transposed_`.
    void sum_down(Interval rows, Interval columns) {
        const Interval sources = down_.sources_of(rows);
        const auto count = round_up<std::size_t>(columns.size(), widest_lanes);
        const std::size_t plane = pitch_ * static_cast<std::size_t>(batch_height_);
        const std::size_t used = pitch_ * static_cast<std::size_t>(rows.size());
        const std::int64_t step = divide_up(sources.size(), divide_up(sources.size(), piece_rows));
        for (std::int64_t top = sources.begin; top < sources.end; top += step) {
            const Interval piece{top, std::min(top + step, sources.end)};
            std::array<const float*, piece_rows> starts;
            for (std::int64_t y = piece.begin; y < piece.end; ++y) starts[y - top] = source_row(y, columns);
            for (int channel = 0; channel < channels_; ++channel) {
                std::byte* sums = sums_ + channel * plane * sum_size();
                const Taps* taps =
                    (channel < filtered_channels() ? geometry_.down : geometry_.nearest_down).get();
                resize_.routines.sum_rows[sums_in_double_](
                    {taps, rows, piece, starts.data(), channel * pitch_, count, sums, pitch_});
                if (piece.end < sources.end) continue;
                std::memset(sums + used * sum_size(), 0, (plane - used) * sum_size());
                resize_.routines.transpose(as_floats(sums, plane), pitch_,
                                           transposed_ + channel * batch_height_, column_size_,
                                           static_cast<std::size_t>(batch_height_), count);
            }
        }
    }

    /// Adds the source `columns` in `transposed_` to the horizontal sums of all the tile's columns.
    void sum_across(Interval columns) {
        const auto sum = [&](const Taps* taps, std::size_t begin, std::size_t end) {
            if (begin == end) return;
            resize_.routines.sum_rows[sums_in_double_]({taps, tile_.columns, columns, columns_.data(), begin,
                                                        end - begin, horizontal_sums_ + begin * sum_size(),
                                                        column_size_});
        };
        const auto first_nearest = static_cast<std::size_t>(filtered_channels() * batch_height_);
        sum(geometry_.across.get(), 0, first_nearest);
        sum(geometry_.nearest_across.get(), first_nearest, column_size_);
    }

    /// Transposes the horizontal sums back into `rows`, and writes those through the operations after the
    /// resize.
    void write_batch(Interval rows, Output& output) {
        const auto count = round_up<std::size_t>(tile_.columns.size(), granule);
        const float* transposed = as_floats(horizontal_sums_, count * column_size_);
        auto* results = reinterpret_cast<float*>(sums_);
        resize_.routines.transpose(transposed, column_size_, results, result_pitch_, count, column_size_);
        std::array<const std::byte*, max_planes> planes;
        for (std::int64_t y = rows.begin; y < rows.end; ++y) {
            for (int n = 0; n < channels_; ++n) {
                planes[n] = reinterpret_cast<const std::byte*>(
                    results + (n * batch_height_ + y - rows.begin) * result_pitch_);
            }
            prefetch(output.lookahead(y + rows_ahead, tile_.columns.begin), tile_.columns.size());
            output.write(resize_.after, {.planes = planes.data()}, y, tile_.columns);
        }
    }

    const Resize& resize_;
    const NodeGeometry& geometry_;
    Input& input_;
    Tile tile_;
    AxisMap down_;
    Interval sources_;  ///< The source columns that the tile reads.
    bool sums_in_double_;
    int channels_;
    std::int64_t batch_height_;  ///< The rows in a batch.
    std::size_t column_size_;    ///< The floats in one column of a batch, channel after channel.
    std::int64_t piece_width_;   ///< The source columns in one piece.
    std::size_t pitch_;
    std::size_t result_pitch_;
    std::int64_t ring_rows_ = 0;
    Interval held_;  ///< The source rows that the ring buffer holds.

    Scratch scratch_;
    float* ring_ = nullptr;
    std::byte* sums_ = nullptr;  ///< The vertical sums, and later the batch's results.
    float* transposed_ = nullptr;
    std::byte* horizontal_sums_ = nullptr;
    float* rounded_sums_ = nullptr;      ///< Float64 sums, rounded to float32.
    std::vector<const float*> columns_;  ///< The start of each column in `transposed_`.
};

class ResizeNode final : public Node {
public:
    ResizeNode(const OpChain& chain, std::size_t resample_index, const Routines& routines)
        : Node(chain),
          resize_{*chain.resample_at(resample_index),
                  {pointwise_part(chain, 0, resample_index, chain.source_type, SampleType::f32), routines},
                  {pointwise_part(chain, resample_index + 1, chain.operations.size(), SampleType::f32,
                                  chain.target_type),
                   routines},
                  *routines.nodes} {}

    NodeGeometry geometry_for(Size input) const override {
        constexpr std::int64_t min_width = 32;  // Several times the halo of any downscaling filter.
        const AxisMap across = resize_.resample.across(input);
        const AxisMap down = resize_.resample.down(input);
        const int channels = resize_.after.chain().source_channels;
        const std::int64_t columns = piece_columns(channels);
        const std::int64_t fit = (columns - window_size(across)) * across.to / across.from;
        return {.input = input,
                .output = {across.to, down.to},
                .strip_width = std::clamp(fit, min_width, columns),
                .min_rows = 4 * batch_height(channels),
                .read_width = columns,
                .row_multiple = batch_lanes};
    }

    void load_taps(NodeGeometry& geometry) const override {
        const Resample& resize = resize_.resample;
        geometry.across = taps_of(resize.across(geometry.input));
        geometry.down = taps_of(resize.down(geometry.input));
        if (resize.nearest_channels == 0) return;
        geometry.nearest_across = taps_of(resize.nearest().across(geometry.input));
        geometry.nearest_down = taps_of(resize.nearest().down(geometry.input));
    }

    void run(const NodeGeometry& geometry, Input& input, Output& output, const Tile& tile) const override {
        TileResizer(resize_, geometry, input, tile).run(output);
    }

    std::string_view name() const override { return "resize"; }

    std::string describe() const override {
        const std::size_t resample_index = resize_.before.chain().operations.size();
        return describe_operations(resize_.before.chain()) +
               describe_range(resample_index, resample_index + 1) +
               describe_operations(resize_.after.chain());
    }

private:
    Resize resize_;
};

}  // namespace

std::unique_ptr<Node> make_resize_node(const OpChain& chain, std::size_t resample_index,
                                       const Routines& routines) {
    return std::make_unique<ResizeNode>(chain, resample_index, routines);
}

}  // namespace pixweld::cpu
