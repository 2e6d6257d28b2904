// The weighted sums and the transposition of a resize. Included once for each instruction set.

inline constexpr hn::ScalableTag<double> doubles;
inline constexpr hn::Rebind<float, decltype(doubles)> narrowed;

PIXWELD_DEVICE FloatVector add_product(float weight, const float* samples, FloatVector sum) {
    return multiply_add(weight, load(samples), sum).vector;
}

/// A product of two floats is exact in float64, so it does not matter whether the CPU fuses the addition.
PIXWELD_DEVICE auto add_product(float weight, const float* samples, hn::Vec<decltype(doubles)> sum) {
    return hn::MulAdd(hn::Set(doubles, weight), hn::PromoteTo(doubles, hn::LoadU(narrowed, samples)), sum);
}

/// Computes `Vectors` vectors of every sum, so that the source rows which the sums share stay in the L1
/// cache. Returns the number of samples done.
template <class Sum, std::size_t Vectors>
std::size_t sum_block(const RowSums& given, std::size_t position) {
    constexpr hn::ScalableTag<Sum> tag;
    constexpr std::size_t step = hn::MaxLanes(tag);
    const RowSums job = given;  // Stores cannot alias a local copy, so it stays in registers.
    const std::int32_t* firsts = job.taps->firsts.data();
    const std::size_t* starts = job.taps->starts.data();
    const float* weights = job.taps->weights.data();
    const std::size_t offset = job.offset + position;
    Sum* target = as<Sum>(job.sums) + position;
    for (std::int64_t n = job.results.begin; n < job.results.end; ++n, target += job.pitch) {
        const std::int64_t first = firsts[n] - job.sources.begin;
        const auto count = static_cast<std::int64_t>(starts[n + 1] - starts[n]);
        const std::int64_t begin = std::max<std::int64_t>(first, 0);
        const std::int64_t taps = std::min(first + count, job.sources.size()) - begin;
        if (taps <= 0) continue;

        hn::Vec<decltype(tag)> sums[Vectors];
        HWY_UNROLL(8)
        for (std::size_t part = 0; part < Vectors; ++part)
            sums[part] = first < 0 ? hn::LoadU(tag, target + part * step) : hn::Zero(tag);
        const float* weight = weights + starts[n] + (begin - first);
        const float* const* row = job.rows + begin;
        for (std::int64_t tap = 0; tap < taps; ++tap) {
            if (HWY_UNLIKELY(weight[tap] == 0)) continue;
            const float* samples = row[tap] + offset;
            HWY_UNROLL(8)
            for (std::size_t part = 0; part < Vectors; ++part)
                sums[part] = add_product(weight[tap], samples + part * step, sums[part]);
        }
        // A sum that has underflowed may be -0. Adding +0 makes it +0.
        HWY_UNROLL(8)
        for (std::size_t part = 0; part < Vectors; ++part)
            hn::StoreU(hn::Add(sums[part], hn::Zero(tag)), tag, target + part * step);
    }
    return Vectors * step;
}

template <class Sum>
void sum_rows(const RowSums& job) {
    for (std::size_t done = 0; done < job.count;) {
        const std::size_t vectors = (job.count - done) / hn::MaxLanes(hn::ScalableTag<Sum>());
        // Twelve vectors go as 6 and 6, and not as 8 and 4.
        done += vectors >= 8 && vectors != 12 ? sum_block<Sum, 8>(job, done)
                : vectors >= 6                ? sum_block<Sum, 6>(job, done)
                : vectors >= 4                ? sum_block<Sum, 4>(job, done)
                : vectors == 3                ? sum_block<Sum, 3>(job, done)
                : vectors == 2                ? sum_block<Sum, 2>(job, done)
                                              : sum_block<Sum, 1>(job, done);
    }
}

void round_sums(const double* sums, float* result, std::size_t count) {
    for (std::size_t n = 0; n < count; n += hn::Lanes(doubles)) {
        const auto rounded = hn::DemoteTo(narrowed, hn::LoadU(doubles, sums + n));
        hn::StoreU(hn::Add(rounded, hn::Zero(narrowed)), narrowed, result + n);
    }
}

#if HWY_TARGET == HWY_AVX2
/// AVX2 shuffles are cheap only within 128-bit halves, so the loads do the exchange between halves.
PIXWELD_DEVICE void transpose_square(const float* source, std::size_t source_pitch, float* target,
                                     std::size_t target_pitch) {
    HWY_UNROLL(2)
    for (std::size_t x = 0; x < lanes; x += 4) {
        __m256 rows[4];
        HWY_UNROLL(4)
        for (std::size_t y = 0; y < 4; ++y)
            rows[y] = _mm256_loadu2_m128(source + (y + 4) * source_pitch + x, source + y * source_pitch + x);
        const __m256 upper[] = {_mm256_unpacklo_ps(rows[0], rows[1]), _mm256_unpackhi_ps(rows[0], rows[1])};
        const __m256 lower[] = {_mm256_unpacklo_ps(rows[2], rows[3]), _mm256_unpackhi_ps(rows[2], rows[3])};
        HWY_UNROLL(2)
        for (std::size_t half = 0; half < 2; ++half) {
            float* pair = target + (x + 2 * half) * target_pitch;
            _mm256_storeu_ps(pair, _mm256_shuffle_ps(upper[half], lower[half], 0x44));
            _mm256_storeu_ps(pair + target_pitch, _mm256_shuffle_ps(upper[half], lower[half], 0xee));
        }
    }
}
#else
/// Each round rotates the bits of a sample's index by one place, moving the lowest bit to the top.
PIXWELD_DEVICE void transpose_square(const float* source, std::size_t source_pitch, float* target,
                                     std::size_t target_pitch) {
    constexpr int rounds = std::countr_zero(lanes);
    FloatVector rows[rounds + 1][lanes];
    HWY_UNROLL(16)
    for (std::size_t y = 0; y < lanes; ++y) rows[0][y] = load(source + y * source_pitch).vector;
#if HWY_TARGET != HWY_SCALAR
    HWY_UNROLL(4)
    for (int round = 0; round < rounds; ++round) {
        HWY_UNROLL(8)
        for (std::size_t y = 0; y < lanes / 2; ++y) {
            const FloatVector* pair = &rows[round][2 * y];
            rows[round + 1][y] = hn::ConcatEven(floats, pair[1], pair[0]);
            rows[round + 1][y + lanes / 2] = hn::ConcatOdd(floats, pair[1], pair[0]);
        }
    }
#endif
    HWY_UNROLL(16)
    for (std::size_t y = 0; y < lanes; ++y) store(rows[rounds][y], target + y * target_pitch);
}
#endif

void transpose(const float* source, std::size_t source_pitch, float* target, std::size_t target_pitch,
               std::size_t rows, std::size_t columns) {
    for (std::size_t top = 0; top < rows; top += widest_lanes) {
        for (std::size_t x = 0; x < columns; x += lanes) {
            for (std::size_t y = top; y < top + widest_lanes; y += lanes)
                transpose_square(source + y * source_pitch + x, source_pitch, target + x * target_pitch + y,
                                 target_pitch);
        }
    }
}
