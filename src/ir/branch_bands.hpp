// One pass down a source, in which one or more kernels make the bands of their results side by side.
#pragma once

#include <span>
#include <vector>

#include "core/views.hpp"
#include "ir/plan.hpp"

namespace pixweld {

/// A part of the way, as fractions of it.
struct Fraction {
    double begin = 0;
    double end = 1;

    /// The nth of `count` equal parts.
    Fraction part(std::int64_t n, std::int64_t count) const;
};

/// Each kernel makes its rows when the sweep passes their sources: a crop in only some stretches, and a flip
/// from the bottom up. Stretches that follow each other share out every row once.
class BranchBands {
public:
    /// There is a task for each kernel, and all have the same input. Both spans must outlive this.
    BranchBands(std::span<const OpChain* const> chains, std::span<const Task> tasks);

    std::span<const Task> tasks() const { return tasks_; }

    /// Of a task's output. There may be none.
    Interval output_rows(std::size_t branch, Fraction stretch) const;

    /// The rows of the input that a task's `rows` need.
    Interval input_rows(std::size_t branch, Interval rows) const;

    /// Those of all tasks, from and to where the input's format can be cut.
    Interval input_rows(Fraction stretch) const;

    Task band(std::size_t branch, Interval rows) const;

    /// Of the thinnest bands at the top, in the middle and at the bottom, the one that needs the most rows.
    /// That much is read again for every further band.
    Task thinnest_band(std::size_t branch) const;

private:
    struct Course {
        Interval sources;
        bool upward;
    };

    Interval thinnest_at(std::size_t branch, std::int64_t row) const;
    std::int64_t cut(std::size_t branch, double position) const;

    std::span<const OpChain* const> chains_;
    std::span<const Task> tasks_;
    std::vector<Course> courses_;
    Interval sources_;
};

}  // namespace pixweld
