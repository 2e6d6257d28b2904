// One-dimensional convolutions ("lines"), horizontal and vertical. Included once for each instruction set.

#if HWY_TARGET == HWY_AVX3
/// With AVX-512 every unaligned load straddles two cache lines and takes twice as long as a product. So rows
/// go in pairs: one uses unaligned loads, while the other permutes its samples out of aligned vectors.
void line_across(const Window& given) {
    const Window window = given;  // Stores cannot alias a local copy, so it stays in registers.
    constexpr std::size_t parts = granule / lanes;
    constexpr auto whole = static_cast<std::ptrdiff_t>(lanes);
    const Tap left = window.taps.front();
    const std::ptrdiff_t first_shift = left.offset & (whole - 1);
    const float* const weights_end = window.constants + window.taps.size();
    const auto lane_numbers = hn::Iota(integers, 0);
    const auto step = hn::Set(integers, static_cast<std::int32_t>(window.step));
    for (int upper = 0; upper < window.height; upper += 2) {
        const int lower = std::min(upper + 1, window.height - 1);
        for (std::size_t n = 0; n < window.count; n += granule) {
            prefetch_next_batch<2>(window, n, upper);
            const float* cells = as<float>(window.rows[upper + left.row]) + left.offset + n;
            const float* aligned = as<float>(window.rows[lower + left.row]) + left.offset + n - first_shift;
            // Start from -0: adding it changes no product, not even the sign of a zero.
            Lane sums[2][parts];
            HWY_UNROLL(4)
            for (std::size_t part = 0; part < parts; ++part) sums[0][part] = sums[1][part] = -0.0F;
            std::ptrdiff_t shift = first_shift;
            for (const float* weight = window.constants; weight != weights_end;) {
                aligned += shift & -whole;
                shift &= whole - 1;
                Lane held[parts + 1];
                HWY_UNROLL(5)
                for (std::size_t part = 0; part <= parts; ++part)
                    held[part] = load_once(aligned + part * lanes);
                auto picks = hn::Add(lane_numbers, hn::Set(integers, static_cast<std::int32_t>(shift)));
                for (; shift < whole && weight != weights_end;
                     shift += window.step, cells += window.step, ++weight) {
                    HWY_UNROLL(4)
                    for (std::size_t part = 0; part < parts; ++part) {
                        const FloatVector permuted{_mm512_permutex2var_ps(held[part].vector.raw, picks.raw,
                                                                          held[part + 1].vector.raw)};
                        sums[0][part] = multiply_add(*weight, load(cells + part * lanes), sums[0][part]);
                        sums[1][part] = multiply_add(*weight, permuted, sums[1][part]);
                    }
                    picks = hn::Add(picks, step);
                }
            }
            HWY_UNROLL(4)
            for (std::size_t part = 0; part < parts; ++part) {
                store(sums[0][part], as<float>(window.results[upper]) + n + part * lanes);
                store(sums[1][part], as<float>(window.results[lower]) + n + part * lanes);
            }
        }
    }
}
#else
/// Enough independent sums to hide the latency of a multiply_add.
inline constexpr std::size_t block_vectors = std::min<std::size_t>(8, granule / lanes);

void line_across(const Window& given) {
    const Window window = given;  // Stores cannot alias a local copy, so it stays in registers.
    const std::size_t taps = window.taps.size();
    const Tap left = window.taps.front();
    for (int y = 0; y < window.height; ++y) {
        float* result = as<float>(window.results[y]);
        const float* row = as<float>(window.rows[y + left.row]) + left.offset;
        for (std::size_t n = 0; n < window.count; n += block_vectors * lanes) {
            prefetch_next_batch<1>(window, n, y);
            Lane sums[block_vectors];
            const float* samples = row + n;
            HWY_UNROLL(8)
            for (std::size_t part = 0; part < block_vectors; ++part)
                sums[part] = multiply(window.constants[0], load(samples + part * lanes));
            for (std::size_t tap = 1; tap < taps; tap += 2) {
                HWY_UNROLL(2)
                for (std::size_t next = tap; next < tap + 2; ++next) {
                    samples += window.step;
                    HWY_UNROLL(8)
                    for (std::size_t part = 0; part < block_vectors; ++part)
                        sums[part] =
                            multiply_add(window.constants[next], load(samples + part * lanes), sums[part]);
                }
            }
            HWY_UNROLL(8)
            for (std::size_t part = 0; part < block_vectors; ++part)
                store(sums[part], result + n + part * lanes);
        }
    }
}
#endif

/// The vertical sums of a batch of rows, two vectors wide. Each input row is loaded once for all of them.
struct ColumnSums {
    const std::byte* const* next_row;
    const float* next_weight;
    std::size_t position;
    Lane weights[batch_rows];
    Lane sums[batch_rows][2];

    /// Adds the next input row to the result rows from `First` to `Last`. Each result row takes the weight
    /// that the row above it used last. With `StartsLast`, this is the first tap of row `Last`.
    template <int First, int Last, bool StartsLast = false>
    PIXWELD_DEVICE void add_row() {
        HWY_UNROLL(4)
        for (int y = Last; y >= First; --y) weights[y] = y == 0 ? Lane(*next_weight++) : weights[y - 1];
        const float* samples = as<float>(*next_row++) + position;
        HWY_UNROLL(2)
        for (std::size_t part = 0; part < 2; ++part) {
            const Lane sample = load_once(samples + part * lanes);
            HWY_UNROLL(4)
            for (int y = First; y <= Last; ++y) {
                Lane& sum = sums[y][part];
                sum = StartsLast && y == Last ? multiply(weights[y], sample)
                                              : multiply_add(weights[y], sample, sum);
            }
        }
    }
};

/// Adds the taps from `first` to `end`, numbered as for the batch's top row. Between calls, the partial sums
/// are kept in the result rows. `IsFirstCall` marks the first call.
template <bool IsFirstCall>
void add_taps_down(const Window& given, std::size_t first, std::size_t end) {
    static_assert(batch_rows == 4);
    const Window window = given;
    for (std::size_t n = 0; n < window.count; n += 2 * lanes) {
        ColumnSums columns;
        columns.next_row = window.rows + first;
        columns.next_weight = window.constants + first;
        columns.position = n;
        if constexpr (IsFirstCall) {
            prefetch_next_batch(window, n);
            columns.add_row<0, 0, true>();
            columns.add_row<0, 1, true>();
            columns.add_row<0, 2, true>();
        } else {
            HWY_UNROLL(4)
            for (int y = 0; y < batch_rows; ++y) {
                const float* sums = as<float>(window.results[std::min(y, window.height - 1)]) + n;
                columns.weights[y] = columns.next_weight[-1 - y];
                columns.sums[y][0] = load(sums);
                columns.sums[y][1] = load(sums + lanes);
            }
        }
        if (IsFirstCall && end == 3) {
            columns.add_row<1, 3, true>();
        } else {
            if constexpr (IsFirstCall) {
                columns.add_row<0, 3, true>();
                columns.add_row<0, 3>();
            }
            for (std::size_t tap = IsFirstCall ? 5 : first; tap < end; tap += 2) {
                columns.add_row<0, 3>();
                columns.add_row<0, 3>();
            }
            if (end == window.taps.size()) columns.add_row<1, 3>();
        }
        if (end == window.taps.size()) {
            columns.add_row<2, 3>();
            columns.add_row<3, 3>();
        }
        HWY_UNROLL(4)
        for (int y = 0; y < batch_rows; ++y) {
            if (y == window.height) break;
            store(columns.sums[y][0], as<float>(window.results[y]) + n);
            store(columns.sums[y][1], as<float>(window.results[y]) + n + lanes);
        }
    }
}

/// A tall window has more rows than the caches hold or the prefetcher can track, so it is summed a few taps
/// at a time.
void line_down(const Window& window) {
    constexpr std::size_t taps_at_once = 16;
    const std::size_t taps = window.taps.size();
    add_taps_down<true>(window, 0, std::min(taps_at_once + 1, taps));
    for (std::size_t first = taps_at_once + 1; first < taps; first += taps_at_once)
        add_taps_down<false>(window, first, std::min(first + taps_at_once, taps));
}
