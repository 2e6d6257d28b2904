// The weights of a resize. Positions are worked out in integers, so that no size is a special case.
#include <algorithm>
#include <cmath>
#include <mutex>
#include <numbers>
#include <numeric>

#include "core/float_environment.hpp"
#include "core/numbers.hpp"
#include "core/recent.hpp"
#include "plan/reshape.hpp"

namespace pixweld {
namespace {

constexpr std::int64_t longest_float_sum = 128;
constexpr std::int64_t longest_axis_made_at_once = 1 << 14;
constexpr std::size_t kept_taps_bytes = 16 << 20;

/// How far a filter reaches to either side, in pixels of the smaller image.
std::int64_t support_of(ResizeFilter filter) {
    return filter == ResizeFilter::lanczos ? 3 : filter == ResizeFilter::cubic ? 2 : 1;
}

/// The sources of result `n`, apart from the offset and the reversal.
Interval window_of(const AxisMap& map, std::int64_t n) {
    if (map.filter == ResizeFilter::area)
        return {n * map.from / map.to, divide_up((n + 1) * map.from, map.to)};
    // In units of 1 / (2 to), source x has its centre at (2x + 1) to.
    const std::int64_t centre = (2 * n + 1) * map.from;
    const std::int64_t nearest = centre / (2 * map.to);
    if (map.filter == ResizeFilter::nearest) return {nearest, nearest + 1};
    const std::int64_t past = centre - (2 * nearest + 1) * map.to;
    const std::int64_t reach = 2 * support_of(map.filter) * std::max(map.from, map.to) - 1;
    return {std::max<std::int64_t>(nearest - (reach - past) / (2 * map.to), 0),
            std::min(nearest + (reach + past) / (2 * map.to) + 1, map.from)};
}

/// Not yet normalised.
double weight_of(const AxisMap& map, std::int64_t n, std::int64_t source) {
    if (map.filter == ResizeFilter::nearest) return 1;
    if (map.filter == ResizeFilter::area) {
        return static_cast<double>(std::min((n + 1) * map.from, (source + 1) * map.to) -
                                   std::max(n * map.from, source * map.to));
    }
    const std::int64_t distance = std::abs((2 * source + 1) * map.to - (2 * n + 1) * map.from);
    const std::int64_t unit = 2 * std::max(map.from, map.to);
    if (distance % unit == 0) return distance == 0 ? 1 : 0;
    const double x = static_cast<double>(distance) / static_cast<double>(unit);
    if (map.filter == ResizeFilter::linear) return 1 - x;
    if (map.filter == ResizeFilter::cubic)
        return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : -0.5 * (x - 1) * (x - 2) * (x - 2);
    const double angle = std::numbers::pi * x;
    return 3 * std::sin(angle) * std::sin(angle / 3) / (angle * angle);
}

Taps make_taps(const AxisMap& map) {
    const DefaultFloatEnvironment environment;
    Taps taps{{}, {0}, {}};
    std::vector<double> weights;
    for (std::int64_t result = 0; result < map.to; ++result) {
        const std::int64_t n = map.reversed ? map.to - 1 - result : result;
        Interval window = window_of(map, n);
        while (weight_of(map, n, window.begin) == 0) ++window.begin;
        weights.clear();
        for (std::int64_t source = window.begin; source < window.end; ++source)
            weights.push_back(weight_of(map, n, source));
        while (weights.back() == 0) weights.pop_back();
        const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
        for (const double weight : weights) taps.weights.push_back(static_cast<float>(weight / sum));
        taps.firsts.push_back(static_cast<std::int32_t>(map.offset + window.begin));
        taps.starts.push_back(taps.weights.size());
    }
    return taps;
}

}  // namespace

Interval AxisMap::sources_of(Interval results) const {
    if (reversed) results = {to - results.end, to - results.begin};
    return {offset + window_of(*this, results.begin).begin, offset + window_of(*this, results.end - 1).end};
}

bool AxisMap::has_long_sums() const {
    if (filter == ResizeFilter::nearest || from <= longest_float_sum) return false;
    return (filter == ResizeFilter::area ? 1 : 2 * support_of(filter)) * from > longest_float_sum * to;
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
