// A bit-sliced median for wide windows, found from the highest bit down. Included once for each instruction
// set.
//
// The keys are transposed into bit planes, so that a lane holds one bit from each of as many windows as a key
// has bits. These windows lie at the same position in each row of the batch, and in each of a few segments of
// a row. Cells are then counted with bitwise logic alone, for all bits of a vector at once.

template <class Key>
class SlicedMedian {
public:
    /// Prepares for pieces of `size` samples of each row.
    SlicedMedian(const Window& window, std::size_t size)
        : window_(window),
          radius_(window.taps.back().offset / static_cast<int>(window.step)),
          segment_length_(size / segments),
          stride_(std::min(static_cast<std::size_t>(window.step), segment_length_)),
          layout_(radius_, window.step, sizeof(Key)),
          groups_(divide_up(window.taps.size(), group)),
          digits_(std::max(static_cast<int>(std::bit_width(window.taps.size() / 2)), low_digits)) {
        for (std::size_t cell = 0; cell < groups_ * group; ++cell) {
            const Tap& tap = window.taps[std::min(cell, window.taps.size() - 1)];
            const int column = tap.offset / static_cast<int>(window.step);
            cell_offsets_[cell] =
                static_cast<std::uint32_t>(tap.row * layout_.row_keys + (radius_ + column) * stride_);
            row_radii_[tap.row] = std::max(row_radii_[tap.row], column);
        }
    }

    /// Computes the piece that starts at sample `first`.
    void run(std::size_t first) const {
        for (int row = 0; row <= 2 * radius_; ++row) transpose_row(row, first);
        for (std::size_t place = 0; place < segment_length_; place += width) {
            Vector found[bits];
            select(place, found);
            transpose_bits(found);
            for (std::size_t n = 0; n < window_.height * segments; ++n)
                hn::StoreU(
                    found[n], tag,
                    as<Key>(window_.results[n / segments]) + first + n % segments * segment_length_ + place);
        }
    }

private:
    /// Vectors are capped, as wider ones would be longer than the segments of a one-granule piece.
    static constexpr hn::CappedTag<Key, granule / 2 / sizeof(Key)> tag = {};
    using Vector = hn::Vec<std::remove_const_t<decltype(tag)>>;
    static constexpr std::size_t width = hn::MaxLanes(tag);
    static constexpr std::size_t bits = 8 * sizeof(Key);
    static constexpr std::size_t segments = bits / batch_rows;
    /// The low binary digits of a count. A group of cells is added to them in registers, and gives one carry.
    static constexpr int low_digits = 3;
    static constexpr std::size_t group = 1 << low_digits;
    static constexpr int max_digits = std::bit_width(max_cells / 2);

    /// The bit plane for `bit`. Plane number `bits` marks the NaNs, and the next one the valid cells.
    Key* plane(std::size_t bit) const { return as<Key>(window_.scratch) + bit * layout_.plane_keys; }

    /// Transposes the bit matrix in each lane. Afterwards, vector n holds bit n of every original vector's
    /// key.
    template <int Distance = bits / 2>
    static PIXWELD_DEVICE void transpose_bits(Vector (&vectors)[bits]) {
        const Vector low = hn::Set(
            tag, static_cast<Key>(std::numeric_limits<Key>::max() / ((std::uint64_t{1} << Distance) + 1)));
        HWY_UNROLL(16)
        for (std::size_t pair = 0; pair < bits / 2; ++pair) {
            Vector& upper = vectors[pair / Distance * 2 * Distance + pair % Distance];
            Vector& under = (&upper)[Distance];
            const Vector swapped = hn::And(hn::Xor(hn::ShiftRight<Distance>(upper), under), low);
            under = hn::Xor(under, swapped);
            upper = hn::Xor(upper, hn::ShiftLeft<Distance>(swapped));
        }
        if constexpr (Distance > 1) transpose_bits<Distance / 2>(vectors);
    }

    /// Writes the bit planes for all keys that row `row` of the window reads. Columns that lie more than a
    /// segment apart are packed together.
    void transpose_row(int row, std::size_t first) const {
        const std::size_t last = (radius_ + row_radii_[row]) * stride_ + segment_length_ - width;
        for (std::size_t next = (radius_ - row_radii_[row]) * stride_; next < last + width; next += width) {
            const std::size_t place = std::min(next, last);
            const auto offset = static_cast<std::ptrdiff_t>(first + place % stride_) +
                                (static_cast<std::ptrdiff_t>(place / stride_) - radius_) * window_.step;
            Vector vectors[bits];
            HWY_UNROLL(32)
            for (std::size_t n = 0; n < bits; ++n)
                vectors[n] = hn::LoadU(
                    tag, as<Key>(window_.rows[row + n / segments]) + offset + n % segments * segment_length_);
            transpose_bits(vectors);
            Key* target = plane(0) + row * layout_.row_keys + place;
            Vector is_nan = sizeof(Key) >= sizeof(float) && window_.has_nans ? vectors[0] : hn::Zero(tag);
            for (const Vector vector : vectors) {
                hn::StoreU(vector, tag, target);
                target += layout_.plane_keys;
                is_nan = hn::And(is_nan, vector);
            }
            hn::StoreU(is_nan, tag, target);
            if (window_.nodata == NodataPattern::none) continue;
            Vector is_valid = hn::Zero(tag);
            for (const Vector vector : vectors) is_valid = hn::Or(is_valid, vector);
            hn::StoreU(is_valid, tag, target + layout_.plane_keys);
        }
    }

    /// A full adder: adds the bits `a` and `b` to `digit`, and returns the carry.
    static PIXWELD_DEVICE Vector add(Vector& digit, Vector a, Vector b) {
        const Vector odd = hn::Xor(a, b);
        const Vector carry = hn::Or(hn::And(a, b), hn::And(odd, digit));
        digit = hn::Xor(digit, odd);
        return carry;
    }

    /// Adds `bit_of(cell)` for every cell to the binary counter `count`. Returns the bits in which it
    /// overflowed.
    template <class BitOf>
    PIXWELD_DEVICE Vector count_cells(Vector (&count)[max_digits], const BitOf& bit_of) const {
        const Vector none = hn::Zero(tag);
        Vector overflow = none;
        for (std::size_t first = 0; first < groups_ * group; first += group) {
            const auto two = [&](std::size_t n) HWY_ATTR {
                const Vector earlier = bit_of(first + n);
                return add(count[0], earlier, bit_of(first + n + 1));
            };
            const auto four = [&](std::size_t n) HWY_ATTR { return add(count[1], two(n), two(n + 2)); };
            Vector carry = add(count[2], four(0), four(4));
            HWY_UNROLL(8)
            for (int n = low_digits; n < max_digits; ++n) {
                if (n < digits_) carry = add(count[n], carry, none);
            }
            overflow = hn::Or(overflow, carry);
        }
        return overflow;
    }

    /// Finds the bits of the medians at position `place` of the segments.
    void select(std::size_t place, Vector (&found)[bits]) const {
        const std::size_t cells = window_.taps.size();
        const Vector none = hn::Zero(tag);
        Vector candidates[round_up(max_cells, group)];
        Vector any_nan = none;
        for (std::size_t cell = 0; cell < groups_ * group; ++cell) {
            candidates[cell] = cell < cells ? hn::Not(none) : none;
            if constexpr (sizeof(Key) >= sizeof(float))
                any_nan = hn::Or(any_nan, hn::LoadU(tag, plane(bits) + place + cell_offsets_[cell]));
        }
        // Counts the cells known to lie above the median. The counter starts so that it overflows at more
        // than half of the cells.
        Vector above[max_digits];
        const std::size_t start = (std::size_t{1} << digits_) - (cells / 2 + 1);
        for (int n = 0; n < max_digits; ++n) above[n] = (start >> n & 1) != 0 ? hn::Not(none) : none;
        if (window_.nodata != NodataPattern::none) {
            // Nodata sorts below every valid cell. Counting every second one as above cancels its effect.
            Vector is_odd = none;
            count_cells(above, [&](std::size_t cell) HWY_ATTR {
                const Vector is_nodata = hn::AndNot(
                    hn::LoadU(tag, plane(bits + 1) + place + cell_offsets_[cell]), candidates[cell]);
                is_odd = hn::Xor(is_odd, is_nodata);
                return hn::AndNot(is_odd, is_nodata);
            });
        }

        Vector chosen = none;
        for (std::size_t bit = bits; bit-- > 0;) {
            const Key* const earlier = plane(bit + 1) + place;
            const Key* const own = plane(bit) + place;
            Vector count[max_digits];
            HWY_UNROLL(16)
            for (int n = 0; n < max_digits; ++n) count[n] = above[n];
            chosen = count_cells(count, [&](std::size_t cell) HWY_ATTR {
                const std::uint32_t offset = cell_offsets_[cell];
                const Vector left =
                    hn::AndNot(hn::Xor(hn::LoadU(tag, earlier + offset), chosen), candidates[cell]);
                candidates[cell] = left;
                return hn::And(left, hn::LoadU(tag, own + offset));
            });
            HWY_UNROLL(16)
            for (int n = 0; n < max_digits; ++n)
                above[n] = hn::Or(hn::And(chosen, above[n]), hn::AndNot(chosen, count[n]));
            found[bit] = hn::Or(chosen, any_nan);
        }
    }

    const Window& window_;
    int radius_;
    std::size_t segment_length_;  ///< Samples in a segment.
    std::size_t stride_;          ///< Keys in a bit plane from one column of the window to the next.
    BitPlanes layout_;
    std::size_t groups_;
    int digits_;                                              ///< Binary digits in a counter.
    std::uint32_t cell_offsets_[round_up(max_cells, group)];  ///< Each cell's offset in a bit plane.
    int row_radii_[max_side] = {};                            ///< The horizontal radius of each row.
};

template <class Key>
HWY_FLATTEN void sliced_median(const Window& window) {
    for (std::size_t first = 0; first < window.count;) {
        const std::size_t size = std::min(window.count - first, BitPlanes::piece);
        const SlicedMedian<Key> median(window, size);
        for (; first + size <= window.count; first += size) {
            for (std::size_t n = 0; n < size; n += granule) prefetch_next_batch(window, first + n);
            median.run(first);
        }
    }
}
