// Window reductions ("folds"): sums of code values, and minima and maxima of keys. Included once for each
// instruction set.
//
// All are exact, so a window's cells may be combined in any order and in any groups.

/// The reductions. `of` combines two vectors, and `neutral` is the value that changes no result.
struct Total {
    template <class Vector>
    static PIXWELD_DEVICE Vector of(Vector a, Vector b) {
        return hn::Add(a, b);
    }
    template <class Value>
    static constexpr Value neutral = 0;
};

struct Lowest {
    template <class Vector>
    static PIXWELD_DEVICE Vector of(Vector a, Vector b) {
        return hn::Min(a, b);
    }
    template <class Key>
    static constexpr Key neutral = std::numeric_limits<Key>::max();
};

struct Highest {
    template <class Vector>
    static PIXWELD_DEVICE Vector of(Vector a, Vector b) {
        return hn::Max(a, b);
    }
    template <class Key>
    static constexpr Key neutral = 0;
};

/// Reduces a column for each row of a batch. The four windows share all but three of their rows, and the
/// shared rows are reduced only once.
template <class Fold, class Sample, class Result>
void fold_down(const Window& given) {
    static_assert(batch_rows == 4);
    // Adding integers and converting the sum is faster than converting each sample.
    using Value = std::conditional_t<std::is_same_v<Result, float>, std::int32_t, Result>;
    constexpr hn::ScalableTag<Value> tag;
    constexpr std::size_t step = hn::MaxLanes(tag);
    constexpr std::size_t parts = std::min<std::size_t>(4, granule / step);
    const auto cell = [&](const std::byte* row, std::size_t n) HWY_ATTR {
        const auto samples = hn::LoadU(hn::Rebind<Sample, decltype(tag)>(), as<Sample>(row) + n);
        if constexpr (std::is_same_v<Sample, Value>) {
            return samples;
        } else {
            return hn::PromoteTo(tag, samples);
        }
    };
    const auto store_result = [&](hn::Vec<decltype(tag)> values, std::byte* row, std::size_t n) HWY_ATTR {
        if constexpr (std::is_same_v<Result, Value>) {
            hn::StoreU(values, tag, as<Result>(row) + n);
        } else {
            store(hn::ConvertTo(floats, values), as<float>(row) + n);
        }
    };

    const Window window = given;
    const std::size_t cells = window.taps.size();
    if (cells == 1) {
        for (int y = 0; y < window.height; ++y) {
            for (std::size_t n = 0; n < window.count; n += step) {
                prefetch_next_batch<1>(window, n, y);
                store_result(cell(window.rows[y], n), window.results[y], n);
            }
        }
        return;
    }
    const std::byte* const top[] = {window.rows[0], window.rows[1], window.rows[2]};
    const std::byte* const bottom[] = {window.rows[cells], window.rows[cells + 1], window.rows[cells + 2]};
    for (std::size_t first = 0; first < window.count; first += parts * step) {
        prefetch_next_batch(window, first);
        hn::Vec<decltype(tag)> shared[parts];
        HWY_UNROLL(4)
        for (auto& part : shared) part = hn::Set(tag, Fold::template neutral<Value>);
        for (std::size_t row = 3; row < cells; row += 2) {
            HWY_UNROLL(4)
            for (std::size_t part = 0; part < parts; ++part) {
                const std::size_t n = first + part * step;
                shared[part] = Fold::of(shared[part],
                                        Fold::of(cell(window.rows[row], n), cell(window.rows[row + 1], n)));
            }
        }
        HWY_UNROLL(4)
        for (std::size_t part = 0; part < parts; ++part) {
            const std::size_t n = first + part * step;
            const auto third = cell(top[2], n);
            const auto third_last = cell(bottom[0], n);
            const auto upper = Fold::of(Fold::of(cell(top[1], n), third), shared[part]);
            const auto lower = Fold::of(Fold::of(third_last, cell(bottom[1], n)), shared[part]);
            store_result(Fold::of(upper, cell(top[0], n)), window.results[0], n);
            if (window.height > 1) store_result(Fold::of(upper, third_last), window.results[1], n);
            if (window.height > 2) store_result(Fold::of(lower, third), window.results[2], n);
            if (window.height > 3) store_result(Fold::of(lower, cell(bottom[2], n)), window.results[3], n);
        }
    }
}

/// Stores `folded` as it is, or divided by `divisor` if `Result` is narrower than its lanes.
template <class Vector, class Result>
PIXWELD_DEVICE void store_folded(Vector folded, const Divisor& divisor, Result* result) {
    constexpr hn::DFromV<Vector> tag;
    if constexpr (std::is_same_v<hn::TFromV<Vector>, Result>) {
        hn::StoreU(folded, tag, result);
    } else {
        constexpr hn::Rebind<Result, decltype(tag)> narrow;
        const auto upper =
            hn::MulHigh(hn::Add(folded, hn::Set(tag, divisor.bias)), hn::Set(tag, divisor.multiplier));
        const auto mean =
            hn::BitCast(hn::RebindToSigned<decltype(tag)>(), hn::ShiftRightSame(upper, divisor.shift));
        hn::StoreU(hn::DemoteTo(narrow, mean), narrow, result);
    }
}

/// Reduces row `y` from sample `first` on, in as many blocks of `Parts` vectors as fit. Returns the first
/// sample that is left.
template <class Fold, class Value, class Result, std::size_t Parts>
PIXWELD_DEVICE std::size_t fold_blocks(const Window& window, int y, std::size_t first) {
    constexpr hn::ScalableTag<Value> tag;
    constexpr std::size_t step = hn::MaxLanes(tag);
    const auto cells_of = [&](const Tap& tap) { return as<Value>(window.rows[y + tap.row]) + tap.offset; };
    const Value* const first_cells = cells_of(window.taps.front());
    Result* const result = as<Result>(window.results[y]);
    for (; first + Parts * step <= window.count; first += Parts * step) {
        HWY_UNROLL(8)
        for (std::size_t n = 0; n < Parts * step; n += granule) prefetch_next_batch<1>(window, first + n, y);
        hn::Vec<decltype(tag)> folded[Parts];
        HWY_UNROLL(8)
        for (std::size_t part = 0; part < Parts; ++part)
            folded[part] = hn::LoadU(tag, first_cells + first + part * step);
        for (const Tap& tap : window.taps.subspan(1)) {
            const Value* cells = cells_of(tap) + first;
            HWY_UNROLL(8)
            for (std::size_t part = 0; part < Parts; ++part)
                folded[part] = Fold::of(folded[part], hn::LoadU(tag, cells + part * step));
        }
        HWY_UNROLL(8)
        for (std::size_t part = 0; part < Parts; ++part)
            store_folded(folded[part], window.divisor, result + first + part * step);
    }
    return first;
}

/// Reduces an arbitrary list of taps. If `Result` is narrower than `Value`, the sum is divided to give a
/// mean.
template <class Fold, class Value, class Result = Value>
void fold_taps(const Window& given) {
    const Window window = given;
    constexpr std::size_t granule_vectors = granule / hn::MaxLanes(hn::ScalableTag<Value>());
    for (int y = 0; y < window.height; ++y) {
        // Use large blocks first: addressing a tap takes as long as reducing a few vectors.
        const std::size_t done = fold_blocks<Fold, Value, Result, 8>(window, y, 0);
        if constexpr (granule_vectors < 8) fold_blocks<Fold, Value, Result, granule_vectors>(window, y, done);
    }
}

template <class Fold, class Sample, class Result = Sample>
inline constexpr Routines::Fold fold = {fold_down<Fold, Sample, Result>, fold_taps<Fold, Result>};
