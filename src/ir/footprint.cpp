#include "ir/footprint.hpp"

#include <algorithm>

namespace pixweld {
namespace {

/// `wanted` and `halo` more positions on either side, along an axis of this `length`.
BandInput with_halo(Interval wanted, std::int64_t halo, bool wraps, std::int64_t length) {
    const Interval padded{wanted.begin - halo, wanted.end + halo};
    const Interval inside{std::max<std::int64_t>(padded.begin, 0), std::min(padded.end, length)};
    if (!wraps || inside.size() == padded.size()) return {{inside}, wanted.begin - inside.begin};
    if (padded.size() >= length) return {{Interval{0, length}}, wanted.begin};
    if (padded.begin < 0) return {{inside, {length + padded.begin, length}}, wanted.begin};
    const Interval start{0, padded.end - length};
    return {{start, inside}, start.size() + halo};
}

}  // namespace

BandInput Footprint::rows_for(Interval band, std::int64_t height) const {
    return with_halo(band, rows, wraps_rows, height);
}

BandInput Footprint::columns_for(Interval strip, std::int64_t width) const {
    return with_halo(strip, columns, wraps_columns, width);
}

}  // namespace pixweld
