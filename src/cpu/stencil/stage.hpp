// One stage of the sliding-window engine: a stencil, prepared as calls of SIMD routines on batches of rows. A
// stage is immutable, so threads may share it if each passes its own workspace.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "cpu/stencil/rank_keys.hpp"
#include "cpu/stencil/row_passes.hpp"

namespace pixweld::cpu {

/// The arguments for computing `count` samples, from sample `first` on, in a batch of `height` rows. All
/// pointers refer to the first channel.
struct StageWork {
    std::span<const std::byte* const> rows;  ///< The input rows.
    std::size_t plane_size;
    std::array<Lookahead, 2> ahead;  ///< Prefetch hints for the input and the output.
    std::byte* workspace;
    int height;

    std::size_t first = 0;
    std::size_t count = 0;
    std::array<std::byte*, batch_rows> results = {};  ///< These point at sample `first`, unlike `rows`.
    std::size_t result_plane_size = 0;
};

class Stage {
public:
    Stage(StencilSpec spec, int channels, int widening, const Routines& routines);
    Stage(const Stage&) = delete;
    Stage& operator=(const Stage&) = delete;
    ~Stage() = default;

    const Stencil& stencil() const { return spec_.stencil; }
    int channels() const { return channels_; }

    // The bytes in a sample and in a column of one input plane.
    std::size_t sample_size() const { return sample_size_; }
    std::size_t column_size() const { return sample_size_ * static_cast<std::size_t>(widening_); }

    std::size_t result_size() const { return result_size_; }

    /// The number of samples that the stage reads beyond each end of a row.
    std::size_t margin() const;

    /// The bytes of StageWork::workspace for rows of up to `count` samples.
    std::size_t workspace_size(std::size_t count) const;

    /// The bytes by which the workspace grows with each column.
    std::size_t workspace_column_size() const {
        return working_rows() * working_size_ * static_cast<std::size_t>(widening_);
    }

    /// Converts an input plane of a filtered channel, in place, to the form that `run` reads: keys for a rank
    /// filter.
    void to_keys(std::byte* plane, std::size_t count) const { keys_.from_samples(plane, count); }

    /// Writes `count` samples of a constant border, already converted to that form.
    void fill(int channel, std::byte* samples, std::size_t count) const;

    /// Filters every channel that the stencil applies to.
    void run(const StageWork& work) const;

private:
    // Working rows are the intermediate rows between two row passes.
    std::size_t working_rows() const { return batch_rows * (passes_.size() - 1); }
    std::size_t working_row_size(std::size_t count) const;
    std::size_t row_table_size() const;
    std::size_t scratch_start(std::size_t count) const;
    void run_channel(const StageWork& work, std::size_t channel, Window& window) const;

    StencilSpec spec_;
    int channels_;
    int widening_;
    std::size_t sample_size_;
    std::size_t working_size_;
    std::size_t result_size_;
    std::vector<RowPass> passes_;
    RankKeys keys_;

    /// One granule of Stencil::fill and one of Stencil::last_fill, as keys. Doubles make room for any sample
    /// type.
    std::array<std::array<double, granule>, 2> fills_{};
};

}  // namespace pixweld::cpu
