// The leg for a resize that sums.
//
// It sums a batch of rows down the columns and transposes them. A vector then holds one column of the batch,
// so the sums along the rows are sums of whole vectors as well, whatever the ratio. Both kinds take their
// sources a piece at a time, which bounds the memory.
#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "core/numbers.hpp"
#include "cpu/schedule/node.hpp"
#include "cpu/stencil/ring.hpp"

namespace pixweld::cpu {
namespace {

/// The floats of a batch of rows, so that a few such fit in a small second-level cache.
constexpr std::int64_t batch_samples = 32 << 10;

constexpr std::int64_t piece_rows = 24;

/// A strip's rows are too short for the processor to fetch them ahead by itself.
constexpr std::int64_t rows_ahead = 4;

/// The ring holds the rows that two batches share, unless they are more than this.
constexpr std::int64_t most_shared_rows = 128;

constexpr std::int64_t lanes_of_a_batch = widest_lanes;

/// Enough that a column of the batch has several vectors, whose sums hide each other's latency.
std::int64_t batch_height(int channels) { return lanes_of_a_batch * fitting(4, channels); }

std::int64_t piece_columns(int channels) {
    return fitting<std::int64_t>(batch_samples, channels * batch_height(channels) * granule) * granule;
}

/// In floats, for a row of so many.
std::size_t pitch_for(std::int64_t count) {
    return plane_size_for(round_up<std::size_t>(count, granule) * sizeof(float)) / sizeof(float);
}

/// The sources of a result in the middle.
std::int64_t window_size(const AxisMap& map) { return map.sources_of({map.to / 2, map.to / 2 + 1}).size(); }

struct Resize {
    Resample resample;
    PointwiseKernel before;
    PointwiseKernel after;
    const LegRoutines& routines;
};

/// The work on one tile.
class Resizing {
public:
    Resizing(const Resize& resize, const NodeGeometry& geometry, Input& input, const Tile& tile)
        : resize_(resize),
          geometry_(geometry),
          input_(input),
          tile_(tile),
          down_(resize.resample.down(geometry.input)),
          sources_(resize.resample.across(geometry.input).sources_of(tile.columns)),
          is_long_(down_.has_long_sums() || resize.resample.across(geometry.input).has_long_sums()),
          channels_(resize.after.chain().source_channels),
          height_(std::min(batch_height(channels_), round_up(tile.rows.size(), lanes_of_a_batch))),
          column_size_(static_cast<std::size_t>(height_ * channels_)),
          // A tile may be somewhat wider than was asked for.
          width_(sources_.size() <= 2 * piece_columns(channels_) ? sources_.size()
                                                                 : piece_columns(channels_)),
          pitch_(pitch_for(width_)),
          result_pitch_(pitch_for(tile.columns.size())) {
        const std::int64_t shared = window_size(down_) + 1;
        const bool shares = shared <= most_shared_rows && width_ == sources_.size();
        slots_ = std::min(std::max(piece_rows, shares ? shared : 0), down_.sources_of(tile.rows).size());
        allocate();
    }

    void run(Output& output) {
        input_.expect({down_.sources_of(tile_.rows)});
        for (std::int64_t top = tile_.rows.begin; top < tile_.rows.end; top += height_) {
            const Interval rows{top, std::min(top + height_, tile_.rows.end)};
            for (std::int64_t x = sources_.begin; x < sources_.end; x += width_) {
                const Interval columns{x, std::min(x + width_, sources_.end)};
                if (width_ < sources_.size()) held_ = {};
                sum_down(rows, columns);
                sum_across(columns);
            }
            send(rows, output);
        }
    }

private:
    std::size_t sum_size() const { return is_long_ ? sizeof(double) : sizeof(float); }

    int filtered() const { return channels_ - resize_.resample.picked; }

    void allocate() {
        const auto results = round_up<std::size_t>(tile_.columns.size(), granule);
        const std::size_t ring = pitch_ * static_cast<std::size_t>(channels_ * slots_) * sizeof(float);
        const std::size_t sums = std::max(pitch_ * sum_size(), result_pitch_ * sizeof(float)) * column_size_;
        const std::size_t turned = round_up<std::size_t>(width_, widest_lanes) * column_size_ * sizeof(float);
        const std::size_t across = results * column_size_ * sum_size();
        const std::size_t narrowed = is_long_ ? std::max(pitch_ * height_, results * column_size_) : 0;
        std::byte* next = scratch_.reserve(ring + sums + turned + across + narrowed * sizeof(float));
        const auto take = [&](std::size_t size) { return std::exchange(next, next + size); };
        ring_ = reinterpret_cast<float*>(take(ring));
        sums_ = take(sums);
        turned_ = reinterpret_cast<float*>(take(turned));
        across_ = take(across);
        narrowed_ = reinterpret_cast<float*>(next);

        // What lies beside the samples never reaches the result, but as leftovers it might be slow
        // subnormals.
        for (std::int64_t n = 0; n < channels_ * slots_; ++n)
            std::fill(ring_ + n * pitch_ + width_, ring_ + (n + 1) * pitch_, 0.0F);
        const std::size_t used = static_cast<std::size_t>(tile_.columns.size()) * column_size_ * sum_size();
        std::memset(across_ + used, 0, across - used);

        columns_.resize(static_cast<std::size_t>(width_));
        for (std::size_t x = 0; x < columns_.size(); ++x) columns_[x] = turned_ + x * column_size_;
    }

    /// Row `y` of the source as floats, a plane after the other. Rows are asked for nearly in order.
    const float* source_row(std::int64_t y, Interval columns) {
        float* row = ring_ + y % slots_ * channels_ * pitch_;
        if (y >= held_.begin && y < held_.end) return row;
        held_ = {y == held_.end ? std::max(held_.begin, y + 1 - slots_) : y, y + 1};
        std::array<std::byte*, max_planes> planes;
        for (int n = 0; n < channels_; ++n) planes[n] = reinterpret_cast<std::byte*>(row + n * pitch_);
        prefetch(input_.lookahead(y + rows_ahead, columns.begin), columns.size());
        resize_.before.run(input_.read(y, columns), {.planes = planes.data()},
                           static_cast<std::size_t>(columns.size()), stream_scratch());
        return row;
    }

    const float* as_floats(const std::byte* sums, std::size_t count) const {
        if (!is_long_) return reinterpret_cast<const float*>(sums);
        resize_.routines.narrow(reinterpret_cast<const double*>(sums), narrowed_, count);
        return narrowed_;
    }

    /// Leaves the sums transposed.
    void sum_down(Interval rows, Interval columns) {
        const Interval sources = down_.sources_of(rows);
        const auto count = round_up<std::size_t>(columns.size(), widest_lanes);
        const std::size_t plane = pitch_ * static_cast<std::size_t>(height_);
        const std::size_t used = pitch_ * static_cast<std::size_t>(rows.size());
        const std::int64_t step = divide_up(sources.size(), divide_up(sources.size(), piece_rows));
        for (std::int64_t top = sources.begin; top < sources.end; top += step) {
            const Interval piece{top, std::min(top + step, sources.end)};
            std::array<const float*, piece_rows> starts;
            for (std::int64_t y = piece.begin; y < piece.end; ++y) starts[y - top] = source_row(y, columns);
            for (int channel = 0; channel < channels_; ++channel) {
                std::byte* sums = sums_ + channel * plane * sum_size();
                const Taps* taps = (channel < filtered() ? geometry_.down : geometry_.nearest_down).get();
                resize_.routines.sum_rows[is_long_](
                    {taps, rows, piece, starts.data(), channel * pitch_, count, sums, pitch_});
                if (piece.end < sources.end) continue;
                std::memset(sums + used * sum_size(), 0, (plane - used) * sum_size());
                resize_.routines.transpose(as_floats(sums, plane), pitch_, turned_ + channel * height_,
                                           column_size_, static_cast<std::size_t>(height_), count);
            }
        }
    }

    void sum_across(Interval columns) {
        const auto sum = [&](const Taps* taps, std::size_t begin, std::size_t end) {
            if (begin == end) return;
            resize_.routines.sum_rows[is_long_]({taps, tile_.columns, columns, columns_.data(), begin,
                                                 end - begin, across_ + begin * sum_size(), column_size_});
        };
        const auto picked = static_cast<std::size_t>(filtered() * height_);
        sum(geometry_.across.get(), 0, picked);
        sum(geometry_.nearest_across.get(), picked, column_size_);
    }

    void send(Interval rows, Output& output) {
        const auto count = round_up<std::size_t>(tile_.columns.size(), granule);
        const float* turned = as_floats(across_, count * column_size_);
        auto* results = reinterpret_cast<float*>(sums_);
        resize_.routines.transpose(turned, column_size_, results, result_pitch_, count, column_size_);
        std::array<const std::byte*, max_planes> planes;
        for (std::int64_t y = rows.begin; y < rows.end; ++y) {
            for (int n = 0; n < channels_; ++n) {
                planes[n] = reinterpret_cast<const std::byte*>(results + (n * height_ + y - rows.begin) *
                                                                             result_pitch_);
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
    Interval sources_;  ///< Of the tile's columns.
    bool is_long_;
    int channels_;
    std::int64_t height_;      ///< Of a batch.
    std::size_t column_size_;  ///< Its floats in one column, a channel after the other.
    std::int64_t width_;       ///< Of a piece of the sources.
    std::size_t pitch_;
    std::size_t result_pitch_;
    std::int64_t slots_ = 0;
    Interval held_;  ///< The rows in the ring.

    Scratch scratch_;
    float* ring_ = nullptr;
    std::byte* sums_ = nullptr;  ///< Down the columns, and later the batch's results.
    float* turned_ = nullptr;
    std::byte* across_ = nullptr;
    float* narrowed_ = nullptr;
    std::vector<const float*> columns_;  ///< Of `turned_`.
};

class ResizeLeg final : public Node {
public:
    ResizeLeg(const OpChain& part, std::size_t resample, const Routines& routines)
        : Node(part),
          resize_{
              *part.resample_at(resample),
              {pointwise_part(part, 0, resample, part.source_type, SampleType::f32), routines},
              {pointwise_part(part, resample + 1, part.operations.size(), SampleType::f32, part.target_type),
               routines},
              *routines.nodes} {}

    NodeGeometry geometry_for(Size input) const override {
        constexpr std::int64_t least_width = 32;  // Several times the halo of any filter that reduces.
        const AxisMap across = resize_.resample.across(input);
        const AxisMap down = resize_.resample.down(input);
        const int channels = resize_.after.chain().source_channels;
        const std::int64_t columns = piece_columns(channels);
        const std::int64_t fit = (columns - window_size(across)) * across.to / across.from;
        const bool picks = resize_.resample.picked > 0;
        return {.input = input,
                .output = {across.to, down.to},
                .strip_width = std::clamp(fit, least_width, columns),
                .least_rows = 4 * batch_height(channels),
                .read_width = columns,
                .row_multiple = lanes_of_a_batch,
                .across = taps_of(across),
                .down = taps_of(down),
                .nearest_across = picks ? taps_of(resize_.resample.nearest().across(input)) : nullptr,
                .nearest_down = picks ? taps_of(resize_.resample.nearest().down(input)) : nullptr};
    }

    Tile sources_of(const NodeGeometry& geometry, const Tile& tile) const override {
        return {resize_.resample.across(geometry.input).sources_of(tile.columns),
                resize_.resample.down(geometry.input).sources_of(tile.rows)};
    }

    void run(const NodeGeometry& geometry, Input& input, Output& output, const Tile& tile) const override {
        Resizing(resize_, geometry, input, tile).run(output);
    }

private:
    Resize resize_;
};

}  // namespace

std::unique_ptr<Node> make_resize_leg(const OpChain& part, std::size_t resample, const Routines& routines) {
    return std::make_unique<ResizeLeg>(part, resample, routines);
}

}  // namespace pixweld::cpu
