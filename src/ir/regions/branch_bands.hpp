// Cuts the branches of one input into bands that read the same rows, so that those rows are loaded only once.
//
// A branch is a chain with an output of its own. The input is traversed once from top to bottom, and each
// branch computes the rows whose sources lie in the current part of it.
#pragma once

#include <span>
#include <vector>

#include "core/views.hpp"
#include "ir/op_chain.hpp"

namespace pixweld {

/// A part of that traversal, where 0 is its start and 1 its end.
struct Fraction {
    double begin = 0;
    double end = 1;

    /// The nth of `count` equal parts.
    Fraction part(std::int64_t n, std::int64_t count) const;
};

/// Consecutive fractions assign every output row exactly once. A crop has rows in only some fractions, and a
/// vertical flip gets its rows from the bottom up.
class BranchBands {
public:
    /// `tasks` has one task for each chain, all with the same input. Both spans must outlive this object.
    BranchBands(std::span<const OpChain* const> chains, std::span<const Task> tasks);

    std::span<const Task> tasks() const { return tasks_; }

    /// The rows of a branch's output that are computed in `fraction`. The interval may be empty.
    Interval output_rows(std::size_t branch, Fraction fraction) const;

    /// The rows of the input that those `rows` of a branch's output need.
    Interval input_rows(std::size_t branch, Interval rows) const;

    /// The rows of the input that all branches need in `fraction`, extended to where the input's format can
    /// be cut.
    Interval input_rows(Fraction fraction) const;

    /// The task that computes those `rows` of a branch's output.
    Task band(std::size_t branch, Interval rows) const;

    /// Tries the thinnest possible band at the top, in the middle and at the bottom, and returns the one that
    /// needs the most input rows. Each additional band reads that many rows again.
    Task thinnest_band(std::size_t branch) const;

private:
    /// How one branch reads the input.
    struct Traversal {
        Interval sources;  ///< The input rows that its whole output needs.
        bool upward;       ///< Whether its first output rows come from the bottom, as after a vertical flip.
    };

    /// The thinnest band that contains `row` and that the output's format allows.
    Interval thinnest_at(std::size_t branch, std::int64_t row) const;
    /// The boundary between output rows that the branch reaches at `position`, from 0 to 1, of the traversal.
    std::int64_t boundary_at(std::size_t branch, double position) const;

    std::span<const OpChain* const> chains_;
    std::span<const Task> tasks_;
    std::vector<Traversal> traversals_;
    Interval sources_;  ///< The smallest interval that contains the `sources` of all branches.
};

}  // namespace pixweld
