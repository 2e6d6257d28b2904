#include "ir/regions/branch_bands.hpp"

#include <algorithm>

#include "core/numbers.hpp"
#include "ir/regions/band_tasks.hpp"

namespace pixweld {
namespace {

/// The smallest interval that contains both. `known` may be empty.
Interval hull_of(Interval known, Interval more) {
    if (known.size() == 0) return more;
    return {std::min(known.begin, more.begin), std::max(known.end, more.end)};
}

}  // namespace

Fraction Fraction::part(std::int64_t n, std::int64_t count) const {
    const auto at = [&](std::int64_t cut) {
        return cut == count ? end
                            : begin + (end - begin) * static_cast<double>(cut) / static_cast<double>(count);
    };
    return {at(n), at(n + 1)};
}

BranchBands::BranchBands(std::span<const OpChain* const> chains, std::span<const Task> tasks)
    : chains_(chains), tasks_(tasks) {
    traversals_.reserve(tasks.size());
    for (std::size_t n = 0; n < tasks.size(); ++n) {
        const std::int64_t height = tasks[n].output.height;
        const auto source_of = [&](std::int64_t row) { return input_rows(n, thinnest_at(n, row)).begin; };
        traversals_.push_back(
            {input_rows(n, {0, height}), chains[n]->resamples() && source_of(0) > source_of(height - 1)});
        sources_ = hull_of(sources_, traversals_.back().sources);
    }
}

Interval BranchBands::thinnest_at(std::size_t branch, std::int64_t row) const {
    const int multiple = chains_[branch]->target_arrangement.row_multiple();
    row -= row % multiple;
    return {row, std::min(row + multiple, tasks_[branch].output.height)};
}

std::int64_t BranchBands::boundary_at(std::size_t branch, double position) const {
    const auto& [sources, upward] = traversals_[branch];
    const double passed =
        static_cast<double>(sources_.begin - sources.begin) + position * static_cast<double>(sources_.size());
    const double done = std::clamp(passed / static_cast<double>(sources.size()), 0.0, 1.0);
    const std::int64_t height = tasks_[branch].output.height;
    const auto row = static_cast<std::int64_t>((upward ? 1 - done : done) * static_cast<double>(height));
    return row == height ? row : thinnest_at(branch, row).begin;
}

Interval BranchBands::output_rows(std::size_t branch, Fraction fraction) const {
    const std::int64_t first = boundary_at(branch, fraction.begin);
    const std::int64_t second = boundary_at(branch, fraction.end);
    return {std::min(first, second), std::max(first, second)};
}

Interval BranchBands::input_rows(std::size_t branch, Interval rows) const {
    const Task& task = tasks_[branch];
    const Interval sources = required_rows(
        *chains_[branch], {task.first_row + rows.begin, task.first_row + rows.end}, task.whole_input());
    return {sources.begin - task.rows_above, sources.end - task.rows_above};
}

Interval BranchBands::input_rows(Fraction fraction) const {
    Interval all;
    for (std::size_t n = 0; n < tasks_.size(); ++n) {
        if (const Interval rows = output_rows(n, fraction); rows.size() > 0)
            all = hull_of(all, input_rows(n, rows));
    }
    const int multiple = chains_[0]->source_arrangement.row_multiple();
    return {all.begin, std::min(round_up(all.end, multiple), tasks_[0].input.height)};
}

Task BranchBands::band(std::size_t branch, Interval rows) const {
    return band_of(*chains_[branch], tasks_[branch], rows.begin, rows.size());
}

Task BranchBands::thinnest_band(std::size_t branch) const {
    const std::int64_t height = tasks_[branch].output.height;
    const auto at = [&](std::int64_t row) { return band(branch, thinnest_at(branch, row)); };
    return std::ranges::max({at(0), at(height / 2), at(height - 1)}, {},
                            [](const Task& task) { return task.input.height; });
}

}  // namespace pixweld
