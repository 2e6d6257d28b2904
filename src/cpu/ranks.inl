// Minimum, median and maximum of keys. Read once for each instruction set.
//
// Keys of 32 bits stand for floats. A NaN has the key that wins a minimum or maximum, and for a median the
// highest. An integer's nodata is moved to the same places.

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
void move_key(std::byte* samples, std::size_t count, unsigned from, unsigned to) {
    const auto all = [](unsigned key) HWY_ATTR { return hn::Set(keys<Key>, static_cast<Key>(key)); };
    const auto lowest = all(std::min(from, to)), highest = all(std::max(from, to));
    const auto shift = all(from < to ? ~0U : 1U);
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

/// `median`, or the highest key of all where the window's `highest` is that.
template <class Key>
PIXWELD_DEVICE KeyVector<Key> or_top(KeyVector<Key> median, KeyVector<Key> highest) {
    return hn::IfThenElse(hn::Eq(highest, hn::Set(keys<Key>, std::numeric_limits<Key>::max())), highest,
                          median);
}

template <class Key>
PIXWELD_DEVICE KeyVector<Key> unless_nan(KeyVector<Key> median, KeyVector<Key> highest) {
    return sizeof(Key) < sizeof(float) ? median : or_top<Key>(median, highest);
}

template <class Key>
void unless_top(const Window& window) {
    for (int y = 0; y < window.height; ++y) {
        const Key* const highest = as<Key>(window.rows[y + window.taps[0].row]);
        const Key* const median = as<Key>(window.rows[y + window.taps[1].row]);
        Key* const result = as<Key>(window.results[y]);
        for (std::size_t n = 0, count = window.count; n < count; n += key_lanes<Key>) {
            look_ahead<1>(window, n, y);
            hn::StoreU(or_top<Key>(hn::LoadU(keys<Key>, median + n), hn::LoadU(keys<Key>, highest + n)),
                       keys<Key>, result + n);
        }
    }
}

template <class Key>
struct RowCells {
    const Key* first;
    std::ptrdiff_t step;

    PIXWELD_DEVICE KeyVector<Key> operator()(int cell) const {
        return hn::LoadU(keys<Key>, first + cell * step);
    }
};

/// The windows of a batch overlap, so each row is sorted once, and so are the rows that windows share.
template <class Key, int Radius>
struct SquareBatch {
    static constexpr int side = 2 * Radius + 1;

    const Window& window;
    std::size_t position;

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

    void finish(int y, const Sorted<Key, side*(side - 1)>& shared, const Sorted<Key, side>& own) const {
        const auto highest = hn::Max(shared.at[side * (side - 1) - 1], own.at[side - 1]);
        const auto median = unless_nan<Key>(median_of(shared, own), highest);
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
        look_ahead(window, n);
        SquareBatch<Key, Radius>{window, n}.run();
    }
}

template <class Key, int Cells>
HWY_FLATTEN void network_median(const Window& given) {
    const Window window = given;
    for (std::size_t n = 0; n < window.count; n += key_lanes<Key>) {
        look_ahead(window, n);
        for (int y = 0; y < window.height; ++y) {
            const TapCells<Key> cells{window.rows + y, window.taps.data(), n};
            const auto many = sorted<Key, Cells / 2 + 1>(cells);
            const auto few = sorted<Key, Cells / 2>(cells, Cells / 2 + 1);
            const auto highest = hn::Max(many.at[Cells / 2], few.at[Cells / 2 - 1]);
            hn::StoreU(unless_nan<Key>(median_of(many, few), highest), keys<Key>,
                       as<Key>(window.results[y]) + n);
        }
    }
}

template <class Key>
void median(const Window& window) {
    switch (window.taps.size()) {
        case 5: return network_median<Key, 5>(window);
        case 9: return network_median<Key, 9>(window);
        case 13: return network_median<Key, 13>(window);
        case 21: return network_median<Key, 21>(window);
#if HWY_NATIVE_FMA
        case 37: return network_median<Key, 37>(window);
#endif
        default: return sliced_median<Key>(window);
    }
}

template <class Key>
inline constexpr Routines::Ranks ranks = {
    .minimum = fold<Lowest, Key>,
    .maximum = fold<Highest, Key>,
    .median = median<Key>,
#if HWY_NATIVE_FMA
    .square_median = {square_median<Key, 1>, square_median<Key, 2>, square_median<Key, 3>},
#else
    // The largest networks take seconds to compile, which CPUs this old are not worth.
    .square_median = {square_median<Key, 1>, median<Key>, median<Key>},
#endif
    .flip_sign = flip_sign<Key>,
    .move_key = move_key<Key>,
    .unless_top = unless_top<Key>,
};
