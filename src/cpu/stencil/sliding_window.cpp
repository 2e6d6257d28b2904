#include "cpu/stencil/sliding_window.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "core/float_environment.hpp"
#include "cpu/stencil/ring.hpp"

namespace pixweld::cpu {
namespace {

/// Computes one tile. The input columns that the tile needs are placed side by side, even where a wrapping
/// border takes them from both edges, and every stage treats them as a whole image. The errors at the
/// artificial edges of that image lie too far away to reach the tile.
class SlidingWindow {
public:
    SlidingWindow(const StencilChain& stencils, Input& input, Output& output, const Tile& tile)
        : stencils_(stencils),
          input_(input),
          output_(output),
          height_(input.size().height),
          tile_(tile),
          columns_(stencils.footprint.columns_for(tile.columns, input.size().width)),
          at_left_edge_(columns_.parts[0].begin == 0),
          at_right_edge_(std::max(columns_.parts[0].end, columns_.parts[1].end) == input.size().width),
          samples_(round_up(samples_in(columns_.height()), granule)),
          tile_first_(samples_in(columns_.first_row)),
          tile_samples_(samples_in(tile.columns.size())),
          result_plane_size_(plane_size_for((samples_ + granule) *
                                            std::max(sizeof(float), stencils.stages.front().result_size()))) {
        make_rings();
    }

    void run() {
        input_.expect(stencils_.footprint.rows_for(tile_.rows, height_).parts);
        for (std::int64_t y = tile_.rows.begin; y < tile_.rows.end; y += batch_rows) {
            filter(rings_.size() - 1, y, std::min<std::int64_t>(batch_rows, tile_.rows.end - y));
        }
    }

private:
    std::size_t samples_in(std::int64_t columns) const {
        return static_cast<std::size_t>(columns * stencils_.widening);
    }

    void make_rings() {
        std::int64_t first = tile_.rows.begin;
        bool may_wrap = false;
        std::size_t size = 0;
        std::size_t workspace_size = 0;
        rings_.reserve(stencils_.stages.size());
        for (auto stage = stencils_.stages.rbegin(); stage != stencils_.stages.rend(); ++stage) {
            may_wrap |= stage->stencil().radius_y > 0 && stage->stencil().border == Border::wrap;
            const Ring& ring = rings_.emplace_back(*stage, columns_.height(), height_, first, may_wrap);
            first = ring.first_row();
            size += ring.size_in_bytes();
            result_row_size_ = std::max(result_row_size_, result_plane_size_ * stage->stencil().count);
            workspace_size = std::max(workspace_size, stage->workspace_size(samples_));
        }
        std::ranges::reverse(rings_);

        results_ = memory_.reserve(size + batch_rows * result_row_size_ + workspace_size);
        workspace_ = results_ + batch_rows * result_row_size_;
        std::byte* next = workspace_ + workspace_size;
        for (Ring& ring : rings_) {
            ring.attach(next);
            next += ring.size_in_bytes();
        }
    }

    /// Computes or loads rows until `count` of them have arrived in the ring buffer of stage `index`.
    void pull(std::size_t index, std::int64_t count) {
        Ring& ring = rings_[index];
        while (ring.arrived() < count) {
            const std::int64_t y = (ring.first_row() + ring.arrived()) % height_;
            const std::int64_t height =
                index == 0 ? 1 : std::min({std::int64_t{batch_rows}, count - ring.arrived(), height_ - y});
            index == 0 ? load(y) : filter(index - 1, y, height);
            for (std::int64_t n = 0; n < height; ++n) ring.accept(at_left_edge_, at_right_edge_);
        }
    }

    /// The planes for a row of stage `index`'s ring buffer: the next row to arrive, or the one `ahead` rows
    /// after it.
    PointwiseEngine::Target arriving_row(std::size_t index, std::int64_t ahead,
                                         std::size_t first_sample = 0) {
        const Ring& ring = rings_[index];
        const Stage& stage = stencils_.stages[index];
        std::byte* first = ring.row(ring.arrived() + ahead) + first_sample * stage.sample_size();
        for (int channel = 0; channel < stage.channels(); ++channel)
            targets_[channel] = first + channel * ring.plane_size();
        return {.planes = targets_.data()};
    }

    /// Reads input row `y` through the first pointwise operations into the first ring buffer.
    void load(std::int64_t y) {
        const PointwiseEngine& pointwise = stencils_.pointwise.front();
        std::size_t done = 0;
        for (int n = 0; n < 2 && columns_.parts[n].size() > 0; ++n) {
            const Interval& part = columns_.parts[n];
            pointwise.run(input_.read(y, part, n), arriving_row(0, 0, done), samples_in(part.size()),
                          pointwise_scratch());
            done += samples_in(part.size());
        }
    }

    /// Pulls the rows that stage `index` needs for `height` rows from `y` on, and lists them in `window_`.
    void gather_window(std::size_t index, std::int64_t y, std::int64_t height) {
        const Ring& ring = rings_[index];
        const std::int64_t top = y - stencils_.stages[index].stencil().radius_y;
        const std::int64_t bottom = y + height - 1 + stencils_.stages[index].stencil().radius_y;
        std::int64_t last_arrival = 0;
        for (std::int64_t row = top; row <= bottom; ++row)
            last_arrival = std::max(last_arrival, ring.arrival_index(row));
        pull(index, last_arrival + 1);

        window_.clear();
        for (std::int64_t row = top; row <= bottom; ++row)
            window_.push_back(ring.row(ring.arrival_index(row)));
        window_.insert(window_.end(), batch_rows - height, window_.back());
    }

    /// Prefetch hints for the input rows and the output rows of the batch after the one at `y`.
    std::array<Lookahead, 2> lookahead(std::size_t index, std::int64_t y) const {
        std::array<Lookahead, 2> ahead;
        const std::int64_t later_rows =
            index == 0 ? stencils_.footprint.rows - stencils_.stages[0].stencil().radius_y : 0;
        // The rows below the tile belong to another thread.
        if (y + batch_rows >= tile_.rows.end + later_rows) return ahead;
        if (index == 0)
            ahead[0] = input_.lookahead(y + batch_rows + stencils_.stages[0].stencil().radius_y,
                                        columns_.parts[0].begin);
        if (index + 1 == rings_.size())
            ahead[1] = output_.lookahead(y + batch_rows, tile_.columns.begin - columns_.first_row);
        for (Lookahead& rows : ahead) rows.pixel_size /= static_cast<std::size_t>(stencils_.widening);
        return ahead;
    }

    /// Computes `height` rows from `y` on with stage `index`, and sends them to the next ring buffer or to
    /// the output.
    void filter(std::size_t index, std::int64_t y, std::int64_t height) {
        gather_window(index, y, height);
        const Stage& stage = stencils_.stages[index];
        StageWork work{window_, rings_[index].plane_size(), lookahead(index, y), workspace_,
                       static_cast<int>(height)};
        const bool last = index + 1 == rings_.size();
        const bool needs_pointwise =
            !stencils_.pointwise[index + 1].is_copy() || stage.stencil().count < stage.channels();
        if (!needs_pointwise && !last) return filter_into(rings_[index + 1], stage, work);
        if (!needs_pointwise && can_write_directly(stage, y, height))
            return filter_into_output(stage, y, work);

        work.first = last ? tile_first_ / granule * granule : 0;
        work.count = (last ? round_up(tile_first_ + tile_samples_, granule) : samples_) - work.first;
        work.result_plane_size = result_plane_size_;
        for (int n = 0; n < work.height; ++n)
            work.results[n] = results_ + n * result_row_size_ + work.first * stage.result_size();
        stage.run(work);
        for (std::int64_t n = 0; n < height; ++n) finish_row(index, y + n, n);
    }

    /// Writes the results directly into the next stage's ring buffer.
    void filter_into(const Ring& next, const Stage& stage, StageWork& work) const {
        work.count = samples_;
        work.result_plane_size = next.plane_size();
        for (int n = 0; n < work.height; ++n) work.results[n] = next.row(next.arrived() + n);
        stage.run(work);
    }

    /// Whether the routines can write these output rows directly, which requires one channel of aligned
    /// samples.
    bool can_write_directly(const Stage& stage, std::int64_t y, std::int64_t height) const {
        bool is_possible = stage.channels() == 1 && tile_samples_ >= granule;
        for (std::int64_t row = y; is_possible && row < y + height; ++row) {
            const std::byte* pixels = output_.pixels(row, tile_.columns.begin);
            is_possible = pixels != nullptr && is_aligned(pixels, stage.result_size());
        }
        return is_possible;
    }

    /// Nothing outside the tile may be written, so a last partial granule is computed as a whole one that
    /// overlaps the one before.
    void filter_into_output(const Stage& stage, std::int64_t y, StageWork& work) const {
        const auto compute = [&](std::size_t first, std::size_t count) {
            work.first = tile_first_ + first;
            work.count = count;
            for (int n = 0; n < work.height; ++n)
                work.results[n] = output_.pixels(y + n, tile_.columns.begin) + first * stage.result_size();
            stage.run(work);
        };
        compute(0, tile_samples_ / granule * granule);
        if (tile_samples_ % granule != 0) compute(tile_samples_ - granule, granule);
    }

    /// Runs row `y`, which is row `batch_row` of its batch, through the pointwise operations after stage
    /// `index`.
    void finish_row(std::size_t index, std::int64_t y, std::int64_t batch_row) {
        const Stage& stage = stencils_.stages[index];
        const PointwiseEngine& pointwise = stencils_.pointwise[index + 1];
        const bool last = index + 1 == rings_.size();
        const std::size_t skipped = last ? tile_first_ * stage.result_size() : 0;
        const std::byte* results = results_ + batch_row * result_row_size_ + skipped;
        const std::byte* originals = window_[stage.stencil().radius_y + batch_row] + skipped;
        for (int channel = 0; channel < stage.channels(); ++channel) {
            sources_[channel] = channel < stage.stencil().count
                                    ? results + channel * result_plane_size_
                                    : originals + channel * rings_[index].plane_size();
        }
        const PointwiseEngine::Source source{.planes = sources_.data()};
        last ? output_.write(pointwise, source, y, tile_.columns)
             : pointwise.run(source, arriving_row(index + 1, batch_row), samples_, pointwise_scratch());
    }

    const StencilChain& stencils_;
    Input& input_;
    Output& output_;
    std::int64_t height_;
    Tile tile_;
    BandInput columns_;  ///< The input columns. Its "rows" and its "height" count columns here.
    bool at_left_edge_;
    bool at_right_edge_;
    std::size_t samples_;     ///< Samples in a row including its halo, rounded up to granules.
    std::size_t tile_first_;  ///< The first of those samples that belongs to the tile.
    std::size_t tile_samples_;
    std::vector<Ring> rings_;
    Scratch memory_;

    // All stages share the following buffers, since a stage uses them only after it has pulled its rows.
    std::size_t result_plane_size_;
    std::size_t result_row_size_ = 0;
    std::byte* results_ = nullptr;
    std::byte* workspace_ = nullptr;
    std::vector<const std::byte*> window_;
    std::array<const std::byte*, max_planes> sources_;
    std::array<std::byte*, max_planes> targets_;
};

}  // namespace

void run_sliding_window(const StencilChain& stencils, Input& input, Output& output, const Tile& tile) {
    SlidingWindow(stencils, input, output, tile).run();
}

void run_sliding_window(const StencilChain& stencils, const Task& task,
                        std::span<const std::byte* const> input_rows, const Tile& tile) {
    const DefaultFloatEnvironment environment;
    StoredInput input({task.input}, size_of(task.input), input_rows);
    Output output({task.output, 0, task.first_row});
    run_sliding_window(stencils, input, output,
                       {tile.columns, {task.first_row + tile.rows.begin, task.first_row + tile.rows.end}});
}

}  // namespace pixweld::cpu
