// Minimum, median and maximum of keys. Read once for each instruction set.
//
// Keys of 32 bits stand for floats. A NaN has the key that wins a minimum or maximum, and for a median the
// highest.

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

    PIXWELD_DEVICE const Key* address(std::size_t cell) const {
        return as<Key>(rows[taps[cell].row]) + taps[cell].offset + position;
    }
    PIXWELD_DEVICE KeyVector<Key> operator()(std::size_t cell) const {
        return hn::LoadU(keys<Key>, address(cell));
    }
};

/// `median`, or NaN where the window's `highest` key is that.
template <class Key>
PIXWELD_DEVICE KeyVector<Key> unless_nan(KeyVector<Key> median, KeyVector<Key> highest) {
    if constexpr (sizeof(Key) < sizeof(float)) return median;
    return hn::IfThenElse(hn::Eq(highest, hn::Set(keys<Key>, std::numeric_limits<Key>::max())), highest,
                          median);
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

/// `counts`, with one more where `key` lies below `bound`.
template <class Signed>
PIXWELD_DEVICE KeyVector<Signed> count_below(KeyVector<Signed> counts, KeyVector<Signed> key,
                                             KeyVector<Signed> bound) {
    constexpr hn::ScalableTag<Signed> tag;
    const auto below = hn::Gt(bound, key);
#if HWY_TARGET == HWY_AVX3
    // Making a vector of the mask would be a third instruction.
    const __m512i one = hn::Set(tag, 1).raw;
    if constexpr (sizeof(Signed) == 1) return {_mm512_mask_add_epi8(counts.raw, below.raw, counts.raw, one)};
    if constexpr (sizeof(Signed) == 2) return {_mm512_mask_add_epi16(counts.raw, below.raw, counts.raw, one)};
    if constexpr (sizeof(Signed) == 4) return {_mm512_mask_add_epi32(counts.raw, below.raw, counts.raw, one)};
#else
    return hn::Sub(counts, hn::VecFromMask(tag, below));
#endif
}

/// Where more than half of the `count` keys lie below `bound`. Signed, as x86 compares nothing else at once.
template <class Signed>
PIXWELD_DEVICE auto are_mostly_below(const KeyVector<Signed>* cells, int count, KeyVector<Signed> bound) {
    constexpr hn::ScalableTag<Signed> tag;
    // A lane may have only 8 bits, so the cells are counted in groups, and the counts added in two digits.
    constexpr int base = 64;
    const int shortfall = count / 2 + 1;
    auto high = hn::Set(tag, static_cast<Signed>(-divide_up(shortfall, base)));
    auto low = hn::Set(tag, static_cast<Signed>(round_up(shortfall, base) - shortfall));
    for (int first = 0; first < count; first += base) {
        const int end = std::min(first + base, count);
        auto other = hn::Zero(tag);
        int cell = first;
        HWY_UNROLL(4)
        for (; cell + 1 < end; cell += 2) {
            low = count_below<Signed>(low, cells[cell], bound);
            other = count_below<Signed>(other, cells[cell + 1], bound);
        }
        if (cell < end) low = count_below<Signed>(low, cells[cell], bound);
        low = hn::Add(low, other);
        high = hn::Sub(high, hn::VecFromMask(tag, hn::Gt(low, hn::Set(tag, base - 1))));
        low = hn::And(low, hn::Set(tag, base - 1));
    }
    return hn::Gt(high, hn::Set(tag, -1));
}

/// Finds the median's bits from the top, each by counting the keys below a trial value.
template <class Key>
void searched_median(const Window& given) {
    const Window window = given;
    using Signed = std::make_signed_t<Key>;
    constexpr hn::ScalableTag<Signed> tag;
    const auto count = static_cast<int>(window.taps.size());
    const auto top = hn::Set(keys<Key>, top_bit<Key>);
    KeyVector<Signed> gathered[max_cells];
    for (std::size_t n = 0; n < window.count; n += key_lanes<Key>) {
        for (int y = 0; y < window.height; ++y) {
            const TapCells<Key> cells{window.rows + y, window.taps.data(), n};
            auto highest = hn::Zero(keys<Key>);
            for (int cell = 0; cell < count; ++cell) {
                highest = hn::Max(highest, cells(cell));
                gathered[cell] = hn::BitCast(tag, hn::Xor(cells(cell), top));
            }
            auto median = hn::BitCast(tag, top);
            for (Key bit = top_bit<Key>; bit != 0; bit >>= 1) {
                const auto trial = hn::Xor(median, hn::BitCast(tag, hn::Set(keys<Key>, bit)));
                median = hn::IfThenElse(are_mostly_below<Signed>(gathered, count, trial), median, trial);
            }
            hn::StoreU(unless_nan<Key>(hn::Xor(hn::BitCast(keys<Key>, median), top), highest), keys<Key>,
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
        default: return searched_median<Key>(window);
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
};
