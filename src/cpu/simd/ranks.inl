// Rank filters on keys: minimum, median and maximum. Included once for each instruction set.
//
// NaN has the key that wins a minimum or a maximum, and in a median the highest key. Nodata has the key at
// the opposite end.

template <class Key>
inline constexpr std::size_t key_lanes = hn::MaxLanes(keys<Key>);

template <class Key>
inline constexpr Key top_bit = Key{1} << (8 * sizeof(Key) - 1);

template <class Key>
void flip_sign(std::byte* samples, std::size_t count) {
    for (Key* next = as<Key>(samples); count > 0; count -= key_lanes<Key>, next += key_lanes<Key>) {
        hn::StoreU(hn::Xor(hn::LoadU(keys<Key>, next), hn::Set(keys<Key>, top_bit<Key>)), keys<Key>, next);
    }
}

template <class Key>
void move_key(std::byte* samples, std::size_t count, std::uint64_t from, std::uint64_t to) {
    const auto all = [](std::uint64_t key) HWY_ATTR { return hn::Set(keys<Key>, static_cast<Key>(key)); };
    const auto lowest = all(std::min(from, to)), highest = all(std::max(from, to));
    const auto shift = all(from < to ? ~std::uint64_t{0} : 1);
    for (Key* next = as<Key>(samples); count > 0; count -= key_lanes<Key>, next += key_lanes<Key>) {
        const auto key = hn::LoadU(keys<Key>, next);
        const auto is_between = hn::Eq(key, hn::Min(hn::Max(key, lowest), highest));
        const auto shifted = hn::Add(key, hn::IfThenElseZero(is_between, shift));
        hn::StoreU(hn::IfThenElse(hn::Eq(key, all(from)), all(to), shifted), keys<Key>, next);
    }
}

/// All ones where the top bit is set.
PIXWELD_DEVICE Bits spread_top_bit(Bits bits) { return Bits(0U) - shift_right<31>(bits); }

template <Word NanKey>
void floats_to_keys(std::byte* samples, std::size_t count) {
    for (float* next = as<float>(samples); count > 0; count -= lanes, next += lanes) {
        const Lane value = load(next);
        const Bits key = bits_of(value) ^ (spread_top_bit(bits_of(value)) | sign_bit);
        store(choose(is_nan(value), from_bits(NanKey), from_bits(key)), next);
    }
}

void keys_to_floats(std::byte* samples, std::size_t count) {
    for (float* next = as<float>(samples); count > 0; count -= lanes, next += lanes) {
        const Bits key = bits_of(load(next));
        store(from_bits(key ^ (spread_top_bit(key ^ sign_bit) | sign_bit)), next);
    }
}

/// The cells of the window whose top row is `rows[0]`, in the order of the taps.
template <class Key>
struct TapCells {
    const std::byte* const* rows;
    const Tap* taps;
    std::size_t position;

    PIXWELD_DEVICE KeyVector<Key> operator()(std::size_t cell) const {
        return hn::LoadU(keys<Key>, as<Key>(rows[taps[cell].row]) + taps[cell].offset + position);
    }
};

/// Returns `median`, or NaN where the window's `highest` key is NaN. For integers the test is against the key
/// 0 instead, which changes nothing: if the highest key is 0, so is the median.
template <class Key>
PIXWELD_DEVICE KeyVector<Key> unless_nan(const Window& window, KeyVector<Key> median,
                                         KeyVector<Key> highest) {
    if constexpr (sizeof(Key) < sizeof(float)) return median;
    const auto nan = hn::Set(keys<Key>, window.has_nans ? std::numeric_limits<Key>::max() : 0);
    return hn::IfThenElse(hn::Eq(highest, nan), highest, median);
}

template <class Key>
void keep_nodata(const Window& window) {
    const auto nodata = hn::Set(keys<Key>, window.nodata_is_highest ? std::numeric_limits<Key>::max() : 0);
    for (int y = 0; y < window.height; ++y) {
        Key* const result = as<Key>(window.results[y]);
        for (std::size_t n = 0, count = window.count; n < count; n += key_lanes<Key>) {
            prefetch_next_batch<1>(window, n, y);
            const TapCells<Key> cells{window.rows + y, window.taps.data(), n};
            hn::StoreU(hn::IfThenElse(hn::Eq(cells(0), nodata), nodata, cells(1)), keys<Key>, result + n);
        }
    }
}

/// Corrects a `median` that counted nodata as the lowest keys. The lower median of the valid cells ranks
/// higher by half the number of nodata cells. Each iteration moves up to the window's next key, until enough
/// cells lie at or below it.
template <class Key>
PIXWELD_DEVICE KeyVector<Key> median_of_valid(const TapCells<Key>& cells, std::size_t count,
                                              KeyVector<Key> median) {
    const auto zero = hn::Zero(keys<Key>);
    const auto ones_where = [](auto mask) HWY_ATTR { return hn::VecFromMask(keys<Key>, mask); };
    auto nodata_count = zero;
    for (std::size_t cell = 0; cell < count; ++cell)
        nodata_count = hn::Sub(nodata_count, ones_where(hn::Eq(cells(cell), zero)));
    const auto is_nodata = hn::Eq(cells(count / 2), zero);
    const auto moves = hn::IfThenZeroElse(is_nodata, hn::ShiftRight<1>(nodata_count));
    const auto rank = hn::Add(hn::Set(keys<Key>, static_cast<Key>(count / 2)), moves);
    for (bool is_found = hn::AllTrue(keys<Key>, hn::Eq(moves, zero)); !is_found;) {
        auto reached = zero;
        auto next = hn::Not(zero);
        for (std::size_t cell = 0; cell < count; ++cell) {
            const auto key = cells(cell);
            const auto is_reached = ones_where(hn::Eq(hn::Min(key, median), key));
            reached = hn::Sub(reached, is_reached);
            next = hn::Min(next, hn::Or(key, is_reached));
        }
        const auto falls_short = hn::Eq(hn::Min(reached, rank), reached);
        median = hn::IfThenElse(falls_short, next, median);
        // The next key adds at least one cell, so a shortfall of one needs no further iteration.
        is_found = hn::AllTrue(keys<Key>, hn::Eq(hn::Max(reached, rank), reached));
    }
    return hn::IfThenZeroElse(is_nodata, median);
}

template <class Key>
void skip_nodata(const Window& window) {
    const std::size_t count = window.taps.size() - 2;
    for (int y = 0; y < window.height; ++y) {
        Key* const result = as<Key>(window.results[y]);
        for (std::size_t n = 0; n < window.count; n += key_lanes<Key>) {
            prefetch_next_batch<1>(window, n, y);
            const TapCells<Key> cells{window.rows + y, window.taps.data(), n};
            const bool is_whole = hn::AllFalse(keys<Key>, hn::Eq(cells(count), hn::Zero(keys<Key>)));
            hn::StoreU(is_whole ? cells(count + 1) : median_of_valid(cells, count, cells(count + 1)),
                       keys<Key>, result + n);
        }
    }
}

/// The cells of one row of a window, from left to right.
template <class Key>
struct RowCells {
    const Key* first;
    std::ptrdiff_t step;

    PIXWELD_DEVICE KeyVector<Key> operator()(int cell) const {
        return hn::LoadU(keys<Key>, first + cell * step);
    }
};

/// The medians of a batch of square windows. The windows overlap, so each row is sorted only once, and the
/// rows that they share are merged only once.
template <class Key, int Radius>
struct SquareBatch {
    static constexpr int side = 2 * Radius + 1;

    const Window& window;
    std::size_t position;

    /// The sorted cells of `Count` rows of the window, from row `first` on.
    template <int Count>
    Sorted<Key, Count * side> rows(int first) const {
        if constexpr (Count == 0) {
            return {};
        } else if constexpr (Count == 1) {
            const Key* left = as<Key>(window.rows[first]) - Radius * window.step + position;
            return sorted<Key, side>(RowCells<Key>{left, window.step});
        } else {
            return merged(rows<Count / 2>(first), rows<Count - Count / 2>(first + Count / 2));
        }
    }

    /// Stores the median of result row `y`, whose window has the `shared` rows and one row of its `own`.
    void finish(int y, const Sorted<Key, side*(side - 1)>& shared, const Sorted<Key, side>& own) const {
        const auto highest = hn::Max(shared.at[side * (side - 1) - 1], own.at[side - 1]);
        const auto median = unless_nan<Key>(window, median_of(shared, own), highest);
        if (y < window.height) hn::StoreU(median, keys<Key>, as<Key>(window.results[y]) + position);
    }

    void run() const {
        static_assert(batch_rows == 4);
        const auto common = rows<side - 3>(3);
        const auto third = rows<1>(2);
        const auto upper = merged(merged(rows<1>(1), third), common);
        finish(0, upper, rows<1>(0));
        const auto third_last = rows<1>(side);
        finish(1, upper, third_last);
        const auto lower = merged(merged(third_last, rows<1>(side + 1)), common);
        finish(2, lower, third);
        finish(3, lower, rows<1>(side + 2));
    }
};

template <class Key, int Radius>
HWY_FLATTEN void square_median(const Window& given) {
    Window window = given;
    const std::byte* rows[2 * Radius + batch_rows];
    std::copy_n(given.rows, std::size(rows), rows);
    window.rows = rows;
    for (std::size_t n = 0; n < window.count; n += key_lanes<Key>) {
        prefetch_next_batch(window, n);
        SquareBatch<Key, Radius>{window, n}.run();
    }
}

/// The median of any window of so many `Cells`, by a sorting network.
template <class Key, int Cells>
HWY_FLATTEN void network_median(const Window& given) {
    const Window window = given;
    for (std::size_t n = 0; n < window.count; n += key_lanes<Key>) {
        prefetch_next_batch(window, n);
        for (int y = 0; y < window.height; ++y) {
            const TapCells<Key> cells{window.rows + y, window.taps.data(), n};
            const auto many = sorted<Key, Cells / 2 + 1>(cells);
            const auto few = sorted<Key, Cells / 2>(cells, Cells / 2 + 1);
            const auto highest = hn::Max(many.at[Cells / 2], few.at[Cells / 2 - 1]);
            hn::StoreU(unless_nan<Key>(window, median_of(many, few), highest), keys<Key>,
                       as<Key>(window.results[y]) + n);
        }
    }
}

/// The largest networks take seconds to compile, which is not worthwhile for CPUs without FMA or for float64.
template <class Key>
inline constexpr bool has_large_networks = HWY_NATIVE_FMA && sizeof(Key) < sizeof(double);

template <class Key>
void median(const Window& window) {
    const std::size_t cells = window.taps.size();
    // These counts are the crosses and disks that have a network. Other windows take the bit-sliced median.
    if (cells == 5) return network_median<Key, 5>(window);
    if (cells == 9) return network_median<Key, 9>(window);
    if constexpr (sizeof(Key) < sizeof(double)) {
        if (cells == 13) return network_median<Key, 13>(window);
        if (cells == 21) return network_median<Key, 21>(window);
    }
    if constexpr (has_large_networks<Key>) {
        if (cells == 37) return network_median<Key, 37>(window);
    }
    sliced_median<Key>(window);
}

template <class Key, int Radius>
constexpr Routines::Filter* median_of_square() {
    if constexpr (Radius == 1 || has_large_networks<Key> || (Radius == 2 && HWY_NATIVE_FMA)) {
        return square_median<Key, Radius>;
    } else {
        return median<Key>;
    }
}

template <class Key>
inline constexpr Routines::Ranks ranks = {
    .minimum = fold<Lowest, Key>,
    .maximum = fold<Highest, Key>,
    .median = median<Key>,
    .square_median = {median_of_square<Key, 1>(), median_of_square<Key, 2>(), median_of_square<Key, 3>()},
    .flip_sign = flip_sign<Key>,
    .move_key = move_key<Key>,
    .keep_nodata = keep_nodata<Key>,
    .skip_nodata = skip_nodata<Key>,
};
