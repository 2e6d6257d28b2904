#include "codecs/png/filters.hpp"

#include <bit>
#include <cstring>

#include "codecs/png/chunks.hpp"

namespace pixweld::png {
namespace {

static_assert(std::endian::native == std::endian::little);

// Every x86-64 and AArch64 has 16-byte vectors. Wider ones would not help, as each pixel depends on the last.
using Bytes = std::uint8_t __attribute__((vector_size(16)));
using Shorts = std::int16_t __attribute__((vector_size(16)));
using Longs = std::uint64_t __attribute__((vector_size(16)));

/// Loads eight bytes into 16-bit lanes.
Shorts load_eight(const std::uint8_t* from) {
    std::uint64_t word = 0;
    std::memcpy(&word, from, 8);
    return Shorts(__builtin_shufflevector(Bytes(Longs{word, 0}), Bytes{}, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20,
                                          5, 21, 6, 22, 7, 23));
}

/// Stores the low byte of each lane.
void store_eight(Shorts values, std::uint8_t* to) {
    const Bytes low = __builtin_shufflevector(Bytes(values), Bytes(values), 0, 2, 4, 6, 8, 10, 12, 14, 16, 18,
                                              20, 22, 24, 26, 28, 30);
    std::memcpy(to, &low, 8);
}

// The predictors, which work on one byte or on a vector of them.
constexpr auto from_left = [](auto left, auto /*above*/, auto /*corner*/) { return left; };
constexpr auto from_average = [](auto left, auto above, auto /*corner*/) { return (left + above) >> 1; };

/// The Paeth predictor: the neighbour nearest to left + above - corner. Few steps of this form depend on
/// `left`.
constexpr auto from_paeth = [](auto left, auto above, auto corner) {
    const auto threshold = corner + corner + corner - above - left;
    const auto low = left < above ? left : above;
    const auto high = left > above ? left : above;
    return threshold > low ? (high > threshold ? corner : low) : high;
};

/// A pixel has at most eight bytes. The lanes beyond it hold garbage, which the next pixel overwrites.
template <class Predict>
void add_predictions(std::size_t pixel_size, std::size_t size, const std::uint8_t* stored,
                     const std::uint8_t* above, std::uint8_t* row, Predict predict) {
    Shorts left{};
    Shorts corner{};
    for (std::size_t n = 0; n < size; n += pixel_size) {
        const Shorts up = load_eight(above + n);
        left = Shorts(Bytes(load_eight(stored + n)) + Bytes(predict(left, up, corner)));
        store_eight(left, row + n);
        corner = up;
    }
}

template <class Predict>
void subtract_predictions(std::size_t pixel_size, std::size_t size, const std::uint8_t* row,
                          const std::uint8_t* above, std::uint8_t* stored, Predict predict) {
    std::size_t n = 0;
    for (; n < pixel_size; ++n) stored[n] = row[n] - predict(0, int{above[n]}, 0);
    for (; n + 8 <= size; n += 8) {
        const Shorts prediction = predict(load_eight(row + n - pixel_size), load_eight(above + n),
                                          load_eight(above + n - pixel_size));
        store_eight(load_eight(row + n) - prediction, stored + n);
    }
    for (; n < size; ++n)
        stored[n] = row[n] - predict(int{row[n - pixel_size]}, int{above[n]}, int{above[n - pixel_size]});
}

}  // namespace

void unfilter(RowFilter filter, std::size_t pixel_size, std::size_t size, const std::uint8_t* stored,
              const std::uint8_t* above, std::uint8_t* row) {
    switch (filter) {
        case RowFilter::none: std::memcpy(row, stored, size); return;
        case RowFilter::sub: return add_predictions(pixel_size, size, stored, above, row, from_left);
        case RowFilter::average: return add_predictions(pixel_size, size, stored, above, row, from_average);
        case RowFilter::paeth: return add_predictions(pixel_size, size, stored, above, row, from_paeth);
        case RowFilter::up:
            for (std::size_t n = 0; n < size; n += 8)
                store_eight(load_eight(stored + n) + load_eight(above + n), row + n);
            return;
    }
    throw_damaged("a row has an unknown filter");
}

RowFilter filter_row(RowFilter filter, std::size_t pixel_size, std::size_t size, const std::uint8_t* row,
                     const std::uint8_t* above, std::uint8_t* stored) {
    if (filter == RowFilter::none) {
        std::memcpy(stored, row, size);
    } else if (above == nullptr) {
        subtract_predictions(pixel_size, size, row, row, stored, from_left);
        return RowFilter::sub;
    } else if (filter == RowFilter::average) {
        subtract_predictions(pixel_size, size, row, above, stored, from_average);
    } else {
        subtract_predictions(pixel_size, size, row, above, stored, from_paeth);
    }
    return filter;
}

void swap_samples(const std::uint8_t* from, std::size_t size, std::uint8_t* to) {
    using Samples = std::uint16_t __attribute__((vector_size(16)));
    std::size_t n = 0;
    for (Samples samples; n + sizeof samples <= size; n += sizeof samples) {
        std::memcpy(&samples, from + n, sizeof samples);
        samples = samples << 8 | samples >> 8;
        std::memcpy(to + n, &samples, sizeof samples);
    }
    for (; n < size; n += 2) {
        const std::uint8_t first = from[n];
        to[n] = from[n + 1];
        to[n + 1] = first;
    }
}

}  // namespace pixweld::png
