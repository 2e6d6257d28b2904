// An area primitive made ready for the routines.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "cpu/stencil/rank_keys.hpp"
#include "cpu/stencil/row_passes.hpp"

namespace pixweld::cpu {

/// Some samples of a batch of rows, which a stage is to make. The pointers are those of the first channel.
struct StageWork {
    std::span<const std::byte* const> rows;  ///< Of the input.
    std::size_t plane_size;
    std::array<Lookahead, 2> ahead;  ///< Of the input and the output.
    std::byte* workspace;
    int height;

    std::size_t first = 0;
    std::size_t count = 0;
    std::array<std::byte*, batch_rows> results = {};  ///< At sample `first`, unlike the other pointers.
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

    // Of the input.
    std::size_t sample_size() const { return sample_size_; }
    std::size_t column_size() const { return sample_size_ * static_cast<std::size_t>(widening_); }

    std::size_t result_size() const { return result_size_; }

    /// The samples that it reads beyond each end of its work.
    std::size_t margin() const;

    /// For work of up to `count` samples.
    std::size_t workspace_size(std::size_t count) const;

    /// The bytes by which that grows with each column.
    std::size_t workspace_column_size() const {
        return working_rows() * working_size_ * static_cast<std::size_t>(widening_);
    }

    /// Brings a plane of the input, one of those that are filtered, into the form that `run` reads.
    void admit(std::byte* plane, std::size_t count) const { keys_.from_samples(plane, count); }

    /// Writes `count` samples of a constant border, in that form.
    void fill(int channel, std::byte* samples, std::size_t count) const;

    /// Filters every channel that the area covers.
    void run(const StageWork& work) const;

private:
    std::size_t working_rows() const { return batch_rows * (sweeps_.size() - 1); }
    std::size_t working_row_size(std::size_t count) const;
    std::size_t table_size() const;
    std::size_t scratch_start(std::size_t count) const;
    void run_channel(const StageWork& work, std::size_t channel, Window& window) const;

    StencilSpec spec_;
    int channels_;
    int widening_;
    std::size_t sample_size_;
    std::size_t working_size_;
    std::size_t result_size_;
    std::vector<RowPass> sweeps_;
    RankKeys keys_;

    /// Room for a granule of `fill`, and of `last_fill`.
    std::array<std::array<double, granule>, 2> fills_{};
};

}  // namespace pixweld::cpu
