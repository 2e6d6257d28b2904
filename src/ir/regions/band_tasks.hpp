// Tasks that compute one band of rows of a result, from views that hold only the rows that the band needs.
#pragma once

#include <span>
#include <vector>

#include "core/views.hpp"
#include "ir/regions/required_region.hpp"

namespace pixweld {

/// Some consecutive rows of an image.
struct RowRange {
    Size size;  ///< The size of the whole image.
    Interval rows;
};

/// The rows of every image that `task` passes through when `chains` run one after the other: first those of
/// the task's input, then those that each later chain must be given, and last those of the task's output.
std::vector<RowRange> row_ranges(std::span<const OpChain* const> chains, const Task& task);

/// The task that runs `chain` from `source`, which holds the rows `from`, to `target`, which holds `to`.
Task task_between(const OpChain& chain, const ConstView& source, const RowRange& from, const View& target,
                  const RowRange& to);

/// The task for at most `count` rows of the output of `task`, from row `first` of that output on. Its input
/// is cut down to the rows that they need.
Task band_of(const OpChain& chain, const Task& task, std::int64_t first, std::int64_t count);

}  // namespace pixweld
