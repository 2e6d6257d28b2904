#include "gpu/launch/tap_tables.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/formats.hpp"
#include "core/numbers.hpp"
#include "pixweld/device/jobs/frame_job.hpp"
#include "pixweld/error.hpp"

namespace pixweld::cuda {
namespace {

using device::TapGroup;

/// The taps of several consecutive maps, composed into those of one.
class JoinedTaps {
public:
    struct Result {
        int first;
        std::span<const float> weights;
    };

    explicit JoinedTaps(const std::vector<AxisMap>& maps) {
        for (auto map = maps.rbegin(); map != maps.rend(); ++map) backward_.push_back(taps_of(*map));
    }

    std::size_t size() const { return backward_.front()->firsts.size(); }

    Result operator[](std::size_t n) const {
        std::span<const float> weights;
        for (const auto& taps : backward_) {
            if (weights.size() <= 1)
                weights = {&taps->weights[taps->starts[n]], static_cast<std::size_t>(taps->count(n))};
            n = static_cast<std::size_t>(taps->firsts[n]);
        }
        return {static_cast<int>(n), weights};
    }

private:
    std::vector<std::shared_ptr<const Taps>> backward_;
};

constexpr std::size_t group_results = TapGroup::results;
constexpr std::size_t group_floats = sizeof(TapGroup) / sizeof(float);

/// The sources that any of so many `results`, from result `first` on, has a tap on.
Interval group_sources(const JoinedTaps& taps, std::size_t first, std::size_t results) {
    Interval all{max_extent, 0};
    for (std::size_t n = first; n < std::min(first + results, taps.size()); ++n) {
        all.begin = std::min<std::int64_t>(all.begin, taps[n].first);
        all.end = std::max(all.end, taps[n].first + std::ssize(taps[n].weights));
    }
    return all;
}

/// Writes the weights of so many `results`, from result `first` on. The weights on `source` go to `place`,
/// and those on each following source `stride` floats further.
void put_weights(const JoinedTaps& taps, std::size_t first, std::size_t results, std::int64_t source,
                 float* place, std::size_t stride) {
    for (std::size_t n = first; n < std::min(first + results, taps.size()); ++n) {
        auto index = static_cast<std::size_t>(taps[n].first - source);
        for (const float weight : taps[n].weights) place[stride * index++ + n - first] = weight;
    }
}

/// Writes a TapGroup to `place`. `weights` is the index of the group's weights in the table.
void put_group(Interval sources, std::size_t weights, float* place) {
    if (weights > ~device::Word{}) throw DeviceError("the resize has too many weights for a GPU");
    const TapGroup group{static_cast<int>(sources.begin), static_cast<int>(sources.size()),
                         static_cast<device::Word>(weights), 0};
    std::memcpy(place, &group, sizeof group);
}

/// The table for the rows, in groups of so many `results`.
std::vector<float> table_of_rows(const JoinedTaps& taps, std::size_t results) {
    std::vector<float> table(divide_up(taps.size(), results) * group_floats);
    for (std::size_t first = 0; first < taps.size(); first += results) {
        const Interval all = group_sources(taps, first, results);
        const std::size_t start = table.size();
        put_group(all, start / results, &table[first / results * group_floats]);
        table.resize(start + results * all.size());
        put_weights(taps, first, results, all.begin, &table[start], results);
    }
    return table;
}

/// The first source of each group of columns, which both kinds of column table start with. Also fills
/// `column_groups`.
std::vector<float> firsts_of_columns(const JoinedTaps& taps, ColumnGroups& column_groups) {
    int end = 0;
    for (std::size_t first = 0; first < taps.size(); first += group_results) {
        const Interval all = group_sources(taps, first, group_results);
        column_groups.firsts.push_back(static_cast<int>(all.begin));
        column_groups.sources = std::max(column_groups.sources, static_cast<int>(all.size()));
        end = std::max(end, static_cast<int>(all.end));
    }
    std::vector<float> table(round_up(column_groups.firsts.size(), 4));
    for (std::size_t n = 0; n < column_groups.firsts.size(); ++n) {
        // All groups have the same number of sources, and none may reach beyond the image.
        column_groups.firsts[n] = std::min(column_groups.firsts[n], end - column_groups.sources);
        table[n] = std::bit_cast<float>(column_groups.firsts[n]);
    }
    return table;
}

std::vector<float> table_of_columns(const JoinedTaps& taps, ColumnGroups& column_groups) {
    std::vector<float> table = firsts_of_columns(taps, column_groups);
    const std::size_t groups = column_groups.firsts.size();
    const std::size_t start = table.size();
    table.resize(start + groups * group_results * column_groups.sources);
    for (std::size_t n = 0; n < groups; ++n) {
        put_weights(taps, n * group_results, group_results, column_groups.firsts[n],
                    &table[start + n * group_results], groups * group_results);
    }
    return table;
}

/// A batch of zeros follows each column's weights, and one more ends the table, since the kernel reads that
/// far ahead.
std::vector<float> table_of_cooperative_columns(const JoinedTaps& taps, ColumnGroups& column_groups) {
    constexpr int quad = 4;
    std::vector<float> table = firsts_of_columns(taps, column_groups);
    const std::size_t start = table.size();
    table.resize(start + round_up(taps.size(), group_results) * group_floats);
    for (std::size_t n = 0; n < taps.size(); ++n) {
        const Interval sources = group_sources(taps, n, 1);
        const Interval quads = {sources.begin / quad, divide_up(sources.end, quad)};
        const std::size_t place = table.size();
        put_group(quads, (place - start) / quad, &table[start + n * group_floats]);
        table.resize(place + quad * quads.size() + device::CooperativeMemory::batch);
        put_weights(taps, n, 1, quad * quads.begin, &table[place], 1);
    }
    table.resize(table.size() + device::CooperativeMemory::batch);
    return table;
}

std::shared_ptr<TapTable> make_table(MemoryPool& device, TableKind kind, const std::vector<AxisMap>& maps) {
    const JoinedTaps taps(maps);
    ColumnGroups column_groups;
    const auto table_with = [&](const auto& numbers) {
        return std::make_shared<TapTable>(device, std::as_bytes(std::span(numbers)),
                                          std::move(column_groups));
    };
    if (kind == TableKind::resize_columns) return table_with(table_of_columns(taps, column_groups));
    if (kind == TableKind::resize_lines) return table_with(table_of_rows(taps, group_results));
    if (kind == TableKind::cooperative_columns)
        return table_with(table_of_cooperative_columns(taps, column_groups));
    if (kind == TableKind::cooperative_lines)
        return table_with(table_of_rows(taps, device::CooperativeMemory::rows));
    std::vector<int> firsts(taps.size());
    for (std::size_t n = 0; n < firsts.size(); ++n) firsts[n] = taps[n].first;
    return table_with(firsts);
}

}  // namespace

TableCache::TableCache(MemoryPool& device, std::size_t resident_limit, std::size_t recent_limit)
    : device_(device),
      resident_limit_(resident_limit),
      recent_limit_(recent_limit),
      recent_(std::make_shared<RecentCache<Key, TapTable>>(recent_limit)) {}

std::shared_ptr<const TapTable> TableCache::get(TableKind kind, const std::vector<AxisMap>& maps) {
    const Key key{kind, maps};
    std::unique_lock lock(mutex_);
    if (const auto found = resident_.find(key); found != resident_.end()) return found->second;
    const auto recent = recent_;
    lock.unlock();

    return recent->get(key, [&] {
        const std::shared_ptr<TapTable> table = make_table(device_, kind, maps);
        const std::lock_guard adding(mutex_);
        if (resident_bytes_ + table->capacity() <= resident_limit_ && resident_.emplace(key, table).second) {
            table->is_resident = true;
            resident_bytes_ += table->capacity();
        }
        return std::pair(table, table->capacity());
    });
}

Uploads TableCache::clear() {
    Uploads unused;
    const std::lock_guard lock(mutex_);
    recent_ = std::make_shared<RecentCache<Key, TapTable>>(recent_limit_);
    std::erase_if(resident_, [&](const auto& entry) {
        // A call that holds a table may not have queued its kernel yet, so waiting for the GPU would not
        // cover it.
        if (entry.second.use_count() > 1) return false;
        resident_bytes_ -= entry.second->capacity();
        unused.push_back(entry.second);
        return true;
    });
    return unused;
}

}  // namespace pixweld::cuda
