// The filter taps of a Resample along one axis. pixweld/device/values/resampling.hpp computes the weights of
// a plain resize, and this file adds the offset, the reversal and the region of interest of an AxisMap.
#include <algorithm>
#include <mutex>

#include "core/float_environment.hpp"
#include "core/fork_safety.hpp"
#include "core/recent_cache.hpp"
#include "ir/resample.hpp"

namespace pixweld {
namespace {

constexpr std::int64_t longest_axis_without_lock = 1 << 14;
constexpr std::size_t taps_cache_bytes = 16 << 20;

values::Resampling resampling_of(const AxisMap& map) {
    if (map.roi) return {map.filter, map.roi->from, map.roi->to};
    return {map.filter, map.from, map.to};
}

/// Converts a result's position in `map` to its position in the plain resize.
std::int64_t resampled_result(const AxisMap& map, std::int64_t result) {
    if (map.roi) return map.roi->results.position_at(result);
    return map.reversed ? map.to - 1 - result : result;
}

/// Converts a source's position in the plain resize to its position in `map`.
std::int64_t mapped_source(const AxisMap& map, std::int64_t source) {
    return map.roi ? map.roi->sources.count_before(source) : map.offset + source;
}

Taps make_taps(const AxisMap& map) {
    const DefaultFloatEnvironment environment;
    Taps taps{{}, {0}, {}};
    values::Resampling axis = resampling_of(map);
    for (std::int64_t result = 0; result < map.to; ++result) {
        const std::int64_t first = axis.add_taps(resampled_result(map, result), taps.weights);
        taps.firsts.push_back(static_cast<std::int32_t>(mapped_source(map, first)));
        taps.starts.push_back(taps.weights.size());
    }
    return taps;
}

}  // namespace

Interval AxisMap::sources_of(Interval results) const {
    const values::Resampling axis = resampling_of(*this);
    const auto [first, last] =
        std::minmax({resampled_result(*this, results.begin), resampled_result(*this, results.end - 1)});
    return {mapped_source(*this, axis.window_of(first).begin),
            mapped_source(*this, axis.window_of(last).end)};
}

bool AxisMap::has_long_sums() const {
    const values::Resampling axis = resampling_of(*this);
    if (filter == ResizeFilter::nearest || axis.from <= values::longest_float_sum) return false;
    return values::span_of(filter) * axis.from > values::longest_float_sum * axis.to;
}

std::shared_ptr<const Taps> taps_of(const AxisMap& map) {
    auto& recent = fork_safe_static([] { return RecentCache<AxisMap, Taps>(taps_cache_bytes); });
    // All threads need the taps of a tall image at the same moment. The lock keeps them from each computing a
    // copy.
    static constinit PerProcess<std::mutex> taps_mutex;
    std::unique_lock lock(taps_mutex.get(), std::defer_lock);
    if (std::max(map.from, map.to) > longest_axis_without_lock) lock.lock();
    return recent.get(map, [&] {
        const auto taps = std::make_shared<const Taps>(make_taps(map));
        // An entry of `firsts` and one of `starts` together take the space of three floats.
        return std::pair(taps, sizeof(float) * (taps->weights.size() + 3 * taps->firsts.size()));
    });
}

}  // namespace pixweld
