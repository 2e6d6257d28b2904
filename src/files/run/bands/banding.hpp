// How a page is cut into bands: small enough for the cache, and tall enough that little is computed twice.
#pragma once

#include <optional>

#include "ir/plan.hpp"

namespace pixweld {

/// The memory that a page's bands may take, and who shares it.
struct Allowance {
    static constexpr std::uint64_t unlimited = ~std::uint64_t{0};

    std::uint64_t bytes = unlimited;
    int threads = 1;
    std::int64_t other_pages = 0;  ///< Of the file. Their bands may be under way at the same time.
};

struct Banding {
    /// For an input of `size`. Bands that have at least `multiple` rows have a multiple of it. They are as
    /// much thinner and fewer as it takes to stay within `allowance`, or else as thin as they can be.
    Banding(const Plan& plan, Size size, bool for_gpu, std::int64_t multiple,
            const Allowance& allowance = {});

    /// With so many bands under way.
    std::uint64_t bytes_for(int workers) const;

    bool on_gpu;
    std::size_t least_bytes;      ///< Of a buffer, so that it will do for the next page too.
    std::int64_t rows = 0;        ///< Of the result.
    std::int64_t input_rows = 0;  ///< That a band needs, give or take one.
    int max_workers = 1;
    int max_threads = 1;             ///< For one band.
    std::uint64_t shared_bytes = 0;  ///< The rows that are kept from one band to the next.
    std::uint64_t band_bytes = 0;    ///< With one thread at work on it.
    std::uint64_t thread_bytes = 0;  ///< For each that helps.

    /// Set if bands do not take the input from the top down. They then share these rows of it.
    std::optional<Interval> held;

private:
    void share_out(const Allowance& allowance, std::uint64_t for_helpers);

    std::int64_t height_ = 0;  ///< Of the result.
    std::int64_t other_pages_;
};

}  // namespace pixweld
