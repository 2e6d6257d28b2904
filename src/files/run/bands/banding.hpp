// Chooses the height of a page's bands, and how many may be in progress at once.
//
// Bands should be small enough for the cache and the memory limit, and tall enough that little of their halo
// is computed twice. A "worker" is a thread that carries a band from decoding to encoding, and a "helper" is
// one that only joins in computing another's band.
#pragma once

#include <optional>

#include "ir/plan.hpp"

namespace pixweld {

/// The memory and the threads that a page's bands may use.
struct Allowance {
    static constexpr std::uint64_t unlimited = ~std::uint64_t{0};

    std::uint64_t bytes = unlimited;
    int threads = 1;
    /// The file's other pages, whose bands may be in progress at the same time.
    std::int64_t other_pages = 0;
};

struct Banding {
    /// Plans the bands for an input of `size`. A band of at least `multiple` rows has a multiple of it. Bands
    /// are made thinner and fewer until they fit in `allowance`, or until they are as thin as they can be.
    Banding(const Plan& plan, Size size, bool for_gpu, std::int64_t multiple,
            const Allowance& allowance = {});

    /// The memory that so many workers need.
    std::uint64_t bytes_for(int workers) const;

    bool on_gpu;
    std::size_t least_bytes;      ///< The least size of a buffer, so that it can be reused for the next page.
    std::int64_t rows = 0;        ///< The rows of the result in a band.
    std::int64_t input_rows = 0;  ///< The input rows that a band needs, give or take one.
    int max_workers = 1;
    int max_threads = 1;             ///< The threads that may compute one band.
    std::uint64_t shared_bytes = 0;  ///< The input rows that are kept from one band to the next.
    std::uint64_t band_bytes = 0;    ///< The memory of one band with its worker.
    std::uint64_t thread_bytes = 0;  ///< The additional memory of each helper.

    /// Set if bands do not read the input from the top down, as after a vertical flip. All bands then share
    /// these input rows.
    std::optional<Interval> held;

private:
    /// Sets `max_workers` and `max_threads` to the most that fit, with up to `for_helpers` bytes kept for
    /// helpers.
    void choose_thread_counts(const Allowance& allowance, std::uint64_t for_helpers);

    std::int64_t height_ = 0;  ///< The height of the result.
    std::int64_t other_pages_;
};

}  // namespace pixweld
