// Sorting networks on vectors of keys. Included once for each instruction set.
//
// They sort completely. When they are inlined into a caller that uses only a few ranks, the compiler drops
// the unused comparisons.

template <class Key>
inline constexpr hn::ScalableTag<Key> keys;

template <class Key>
using KeyVector = hn::Vec<hn::ScalableTag<Key>>;

/// `Size` keys in each lane, in ascending order.
template <class Key, int Size>
struct Sorted {
    KeyVector<Key> at[std::max(Size, 1)];
};

/// The elements at even positions if `First` is 0, and at odd ones if it is 1.
template <int First, class Key, int Size>
Sorted<Key, (Size + 1 - First) / 2> every_other(const Sorted<Key, Size>& all) {
    Sorted<Key, (Size + 1 - First) / 2> half;
    HWY_UNROLL(32)
    for (int n = First; n < Size; n += 2) half.at[n / 2] = all.at[n];
    return half;
}

/// Batcher's odd-even merge.
template <class Key, int Left, int Right>
Sorted<Key, Left + Right> merged(const Sorted<Key, Left>& left, const Sorted<Key, Right>& right) {
    Sorted<Key, Left + Right> all;
    if constexpr (Left == 0 || Right == 0) {
        // Copy element by element, because copying the struct would go through memory.
        HWY_UNROLL(32)
        for (int n = 0; n < Left + Right; ++n) all.at[n] = Left == 0 ? right.at[n] : left.at[n];
    } else if constexpr (Left + Right == 2) {
        all.at[0] = hn::Min(left.at[0], right.at[0]);
        all.at[1] = hn::Max(left.at[0], right.at[0]);
    } else {
        const auto even = merged(every_other<0>(left), every_other<0>(right));
        const auto odd = merged(every_other<1>(left), every_other<1>(right));
        constexpr int odds = Left / 2 + Right / 2;
        constexpr int evens = Left + Right - odds;
        all.at[0] = even.at[0];
        if constexpr (evens == odds) all.at[Left + Right - 1] = odd.at[odds - 1];
        if constexpr (evens == odds + 2) all.at[Left + Right - 1] = even.at[evens - 1];
        constexpr int pairs = std::min(odds, evens - 1);
        HWY_UNROLL(32)
        for (int n = 0; n < pairs; ++n) {
            all.at[2 * n + 1] = hn::Min(odd.at[n], even.at[n + 1]);
            all.at[2 * n + 2] = hn::Max(odd.at[n], even.at[n + 1]);
        }
    }
    return all;
}

/// Sorts the `Size` cells from `first` on. `cells(n)` loads cell n.
template <class Key, int Size, class Cells>
Sorted<Key, Size> sorted(const Cells& cells, int first = 0) {
    if constexpr (Size == 1) {
        return {{cells(first)}};
    } else {
        return merged(sorted<Key, Size / 2>(cells, first),
                      sorted<Key, Size - Size / 2>(cells, first + Size / 2));
    }
}

/// The median of two sorted lists together. Of all ways to take the lower half from the two lists, it is the
/// smallest maximum.
template <class Key, int Many, int Few>
KeyVector<Key> median_of(const Sorted<Key, Many>& many, const Sorted<Key, Few>& few) {
    constexpr int middle = (Many + Few) / 2;
    static_assert(Few <= middle && middle < Many);
    KeyVector<Key> median = many.at[middle];
    HWY_UNROLL(16)
    for (int n = 0; n < Few; ++n) median = hn::Min(median, hn::Max(few.at[n], many.at[middle - 1 - n]));
    return median;
}
