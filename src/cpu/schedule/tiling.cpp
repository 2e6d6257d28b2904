#include "cpu/schedule/tiling.hpp"

#include <algorithm>
#include <cmath>

#include "core/numbers.hpp"
#include "cpu/schedule/scratch.hpp"
#include "platform/thread_pool.hpp"

namespace pixweld::cpu {
namespace {

/// The target size of all ring buffers of a strip: most of a small L2 cache. Narrower strips would stream
/// less well from main memory.
constexpr std::size_t ring_bytes = 384 << 10;

/// A tile should do this many times the work that it spends on recomputing its halo.
constexpr std::int64_t halo_ratio = 16;

/// The ratio that is accepted where `halo_ratio` would make the ring buffers larger than a thread retains.
constexpr std::int64_t min_halo_ratio = 4;

/// If there are at least this many efficient tiles for each thread, bands get shorter towards the bottom of
/// the image. The tall first bands recompute little, and the short last ones let the threads finish together.
constexpr std::int64_t tapered_rounds = 4;

/// A tapered tile takes 1 / `taper` of a thread's share of the remaining rows, so that a slow thread does not
/// hold up the others.
constexpr std::int64_t taper = 2;

}  // namespace

std::int64_t strip_width_for(const StencilChain& stencils, std::int64_t width) {
    const std::int64_t halo = 2 * stencils.footprint.columns;
    const auto retainable_columns = static_cast<std::int64_t>(kept_scratch_bytes / 2 / stencils.column_size);
    const std::int64_t narrowest =
        std::max(std::clamp(retainable_columns, min_halo_ratio * halo, halo_ratio * halo),
                 divide_up<std::int64_t>(4 * granule, stencils.widening));
    const auto cached_columns = static_cast<std::int64_t>(count_that_fits(ring_bytes, stencils.column_size));
    const std::int64_t strips = std::min(divide_up(width, cached_columns), count_that_fits(width, narrowest));
    return divide_up(width, strips);
}

Tiling::Tiling(const Tile& whole, std::int64_t strip_width, const BandCosts& costs, int threads)
    : whole_(whole), strip_width_(strip_width), strips_(divide_up(whole.columns.size(), strip_width)) {
    const std::int64_t height = whole.rows.size();
    const auto worthwhile_rows = [&](double rows) {
        rows = std::max({rows, instructions_per_piece / costs.row_work, static_cast<double>(costs.multiple)});
        return static_cast<std::int64_t>(std::ceil(rows));
    };
    // How many tiles of an efficient height each thread would get.
    const std::int64_t rounds =
        costs.allocates
            ? 1
            : count_that_fits<std::int64_t>(
                  count_that_fits(height, worthwhile_rows(costs.efficient_rows)) * strips_, threads);
    const bool tapers = threads > 1 && rounds >= tapered_rounds;
    const std::int64_t even_bands = threads == 1
                                        ? 1
                                        : std::min(count_that_fits(height, worthwhile_rows(costs.min_rows)),
                                                   count_that_fits(rounds * threads, strips_));
    const std::int64_t shortest =
        tapers ? worthwhile_rows(costs.efficient_rows / taper) : divide_up(height, even_bands);
    for (std::int64_t y = whole.rows.begin; y < whole.rows.end; bottoms_.push_back(y)) {
        const std::int64_t share = (whole.rows.end - y) * std::min<std::int64_t>(strips_, threads) / threads;
        const std::int64_t rows = std::max(shortest, tapers ? share / taper : 0);
        y = std::min(y + round_up(rows, costs.multiple), whole.rows.end);
    }
}

Tiling::Tiling(const StencilChain& stencils, std::int64_t width, std::int64_t height, int threads,
               bool whole_rows)
    : Tiling(stencils, {{0, width}, {0, height}}, whole_rows ? width : strip_width_for(stencils, width),
             threads) {}

Tiling::Tiling(const StencilChain& stencils, const Tile& whole, std::int64_t strip_width, int threads)
    : Tiling(whole, strip_width,
             {.row_work = stencils.cost * static_cast<double>(strip_width),
              .efficient_rows = halo_ratio * stencils.repeated_rows,
              .min_rows = stencils.repeated_rows,
              .allocates = stencils.column_size * static_cast<std::size_t>(strip_width) > kept_scratch_bytes},
             threads) {}

Tile Tiling::operator[](std::size_t index) const {
    const std::int64_t x = whole_.columns.begin + static_cast<std::int64_t>(index) % strips_ * strip_width_;
    const std::size_t band = index / static_cast<std::size_t>(strips_);
    return {{x, std::min(x + strip_width_, whole_.columns.end)},
            {band == 0 ? whole_.rows.begin : bottoms_[band - 1], bottoms_[band]}};
}

Size Tiling::typical_size() const {
    return {std::min(strip_width_, whole_.columns.size()),
            divide_up(whole_.rows.size(), std::ssize(bottoms_))};
}

}  // namespace pixweld::cpu
