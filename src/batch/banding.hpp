// How a page is cut into bands: small enough for the cache, and tall enough that little is computed twice.
#pragma once

#include <optional>

#include "plan/plan.hpp"

namespace pixweld {

struct Banding {
    static constexpr std::uint64_t unlimited = ~std::uint64_t{0};

    /// For an input of `size`. Bands that have at least `multiple` rows have a multiple of it. They are as
    /// much thinner and fewer as it takes to stay within `allowance` bytes, or else as thin as they can be.
    Banding(const Plan& plan, Size size, bool for_gpu, std::int64_t multiple,
            std::uint64_t allowance = unlimited);

    /// With so many bands under way.
    std::uint64_t bytes_for(int workers) const { return shared_bytes + workers * band_bytes; }

    bool on_gpu;
    std::size_t least_bytes;      ///< Of a buffer, so that it will do for the next page too.
    std::int64_t rows = 0;        ///< Of the result.
    std::int64_t input_rows = 0;  ///< That a band needs, give or take one.
    int max_workers = 1;
    std::uint64_t shared_bytes = 0;  ///< The rows that are kept from one band to the next.
    std::uint64_t band_bytes = 0;

    /// Set if bands do not take the input from the top down. They then share these rows of it.
    std::optional<Interval> held;
};

}  // namespace pixweld
