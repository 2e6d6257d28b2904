#include "ir/regions/band_tasks.hpp"

#include <algorithm>

namespace pixweld {

std::vector<RowRange> row_ranges(std::span<const OpChain* const> chains, const Task& task) {
    std::vector<RowRange> ranges = {
        {task.whole_input(), {task.rows_above, task.rows_above + task.input.height}}};
    for (const OpChain* chain : chains) ranges.push_back({chain->size_after(ranges.back().size), {}});
    ranges.back().rows = {task.first_row, task.first_row + task.output.height};
    for (std::size_t n = chains.size() - 1; n > 0; --n)
        ranges[n].rows = required_rows(*chains[n], ranges[n + 1].rows, ranges[n].size);
    return ranges;
}

Task task_between(const OpChain& chain, const ConstView& source, const RowRange& from, const View& target,
                  const RowRange& to) {
    if (!chain.resamples()) return {source, target, to.rows.begin - from.rows.begin};
    return {source, target, to.rows.begin, from.rows.begin, from.size.height - from.rows.end};
}

Task band_of(const OpChain& chain, const Task& task, std::int64_t first, std::int64_t count) {
    count = std::min(count, task.output.height - first);
    const Interval band{task.first_row + first, task.first_row + first + count};
    const Interval rows = required_rows(chain, band, task.whole_input());
    return task_between(chain, rows_of(task.input, rows.begin - task.rows_above, rows.size()),
                        {task.whole_input(), rows}, rows_of(task.output, first, count), {{}, band});
}

}  // namespace pixweld
