// The taps of a reshape along one axis.
#include <algorithm>
#include <mutex>

#include "core/float_environment.hpp"
#include "core/recent.hpp"
#include "plan/reshape.hpp"

namespace pixweld {
namespace {

constexpr std::int64_t longest_axis_made_at_once = 1 << 14;
constexpr std::size_t kept_taps_bytes = 16 << 20;

Taps make_taps(const AxisMap& map) {
    const DefaultFloatEnvironment environment;
    Taps taps{{}, {0}, {}};
    values::Resampling axis{map.filter, map.from, map.to};
    for (std::int64_t result = 0; result < map.to; ++result) {
        const std::int64_t n = map.reversed ? map.to - 1 - result : result;
        taps.firsts.push_back(static_cast<std::int32_t>(map.offset + axis.add_taps(n, taps.weights)));
        taps.starts.push_back(taps.weights.size());
    }
    return taps;
}

}  // namespace

Interval AxisMap::sources_of(Interval results) const {
    if (reversed) results = {to - results.end, to - results.begin};
    const values::Resampling axis{filter, from, to};
    return {offset + axis.window_of(results.begin).begin, offset + axis.window_of(results.end - 1).end};
}

bool AxisMap::has_long_sums() const {
    if (filter == ResizeFilter::nearest || from <= values::longest_float_sum) return false;
    return values::span_of(filter) * from > values::longest_float_sum * to;
}

std::shared_ptr<const Taps> taps_of(const AxisMap& map) {
    static auto* const recent = new Recent<AxisMap, Taps>(kept_taps_bytes);
    // All threads ask at once for the taps of a tall image, and would each make their own.
    static auto* const making = new std::mutex;
    std::unique_lock alone(*making, std::defer_lock);
    if (std::max(map.from, map.to) > longest_axis_made_at_once) alone.lock();
    return recent->get(map, [&] {
        const auto taps = std::make_shared<const Taps>(make_taps(map));
        return std::pair(taps, sizeof(float) * (taps->weights.size() + 3 * taps->firsts.size()));
    });
}

}  // namespace pixweld
