// Conversions between RGB and YUV in which pairs of pixels share their chroma. Included once for each
// instruction set.
//
// The first and the second pixels of the pairs go in separate vectors, so chroma never has to move between
// lanes.

using Result = NodeRoutines::Result;

/// One channel of a vector of pairs: their first pixels and their second ones.
struct Pairs {
    Lane first;
    Lane second;
};

/// Prefetches the cache lines for two vectors of pairs from `pair` on, at `PairSize` bytes for each pair.
template <std::size_t PairSize>
PIXWELD_DEVICE void prefetch_pairs(const RowAhead& row, std::size_t pair) {
    HWY_UNROLL(4)
    for (std::size_t done = 0; done < 2 * lanes * PairSize; done += 64)
        __builtin_prefetch(reinterpret_cast<const void*>(row.first + pair * row.pair_size + done), 0, 2);
}

template <class Sample>
PIXWELD_DEVICE Pairs load_pairs(const std::byte* samples, std::size_t position) {
    const Sample* source = as<Sample>(samples) + position;
    Pairs pairs;
    if constexpr (std::is_same_v<Sample, float>) {
        hn::LoadInterleaved2(floats, source, pairs.first.vector, pairs.second.vector);
    } else if constexpr (lanes == 1) {
        pairs = {static_cast<float>(source[0]), static_cast<float>(source[1])};
    } else {
        using Both = hwy::MakeWide<Sample>;
        const auto loaded =
            hn::LoadU(hn::Rebind<Both, decltype(words)>(), reinterpret_cast<const Both*>(source));
        WordVector both;
        if constexpr (sizeof(Sample) == 1) {
            both = hn::PromoteTo(words, loaded);
        } else {
            both = loaded;
        }
        const Bits first = Bits(both) & Word{hwy::LimitsMax<Sample>()};
        const Bits second = shift_right<8 * sizeof(Sample)>(both);
        pairs = {hn::ConvertTo(floats, hn::BitCast(integers, first.vector)),
                 hn::ConvertTo(floats, hn::BitCast(integers, second.vector))};
    }
    return pairs;
}

#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
inline constexpr bool packs_pairs = true;
inline constexpr hn::Repartition<std::uint8_t, decltype(floats)> pair_bytes;

/// Rounds and clamps to bytes, in pixel order. NaN and values beyond the range of int32 give 0.
PIXWELD_DEVICE hn::Vec<decltype(pair_bytes)> pack_pairs(const Pairs& a, const Pairs& b) {
    // The pack instructions work within each 16-byte block, so the order must be restored.
    alignas(16) static constexpr std::uint8_t order[] = {0, 4,  1, 5,  2,  6,  3,  7,
                                                         8, 12, 9, 13, 10, 14, 11, 15};
    const auto pixel_order = hn::LoadDup128(pair_bytes, order).raw;
#if HWY_TARGET == HWY_AVX2
    const __m256i low =
        _mm256_packs_epi32(_mm256_cvtps_epi32(a.first.vector.raw), _mm256_cvtps_epi32(a.second.vector.raw));
    const __m256i high =
        _mm256_packs_epi32(_mm256_cvtps_epi32(b.first.vector.raw), _mm256_cvtps_epi32(b.second.vector.raw));
    return {_mm256_permute4x64_epi64(_mm256_shuffle_epi8(_mm256_packus_epi16(low, high), pixel_order), 0xd8)};
#else
    const __m512i low =
        _mm512_packs_epi32(_mm512_cvtps_epi32(a.first.vector.raw), _mm512_cvtps_epi32(a.second.vector.raw));
    const __m512i high =
        _mm512_packs_epi32(_mm512_cvtps_epi32(b.first.vector.raw), _mm512_cvtps_epi32(b.second.vector.raw));
    return {_mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7),
                                     _mm512_shuffle_epi8(_mm512_packus_epi16(low, high), pixel_order))};
#endif
}
#else
inline constexpr bool packs_pairs = false;
#endif

/// Stores two vectors of pairs for each channel, if `Kind` is planar.
template <Result Kind, int Channels>
PIXWELD_DEVICE void store_pairs(const Pairs (&pairs)[Channels][2], std::byte* const* results,
                                std::size_t position) {
    HWY_UNROLL(3)
    for (int channel = 0; Kind == NodeRoutines::float_planes && channel < Channels; ++channel) {
        float* result = as<float>(results[channel]) + position;
        const auto& [a, b] = pairs[channel];
        hn::StoreInterleaved2(a.first.vector, a.second.vector, floats, result);
        hn::StoreInterleaved2(b.first.vector, b.second.vector, floats, result + 2 * lanes);
    }
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
    HWY_UNROLL(3)
    for (int channel = 0; Kind == NodeRoutines::byte_planes && channel < Channels; ++channel) {
        hn::StoreU(pack_pairs(pairs[channel][0], pairs[channel][1]), pair_bytes,
                   as<std::uint8_t>(results[channel]) + position);
    }
#endif
}

/// Centres and interpolates chroma. Code values times eighths are exact in float32, so the order of the two
/// does not matter.
template <bool Left, bool Right>
PIXWELD_DEVICE Pairs chroma_pairs(const FromYuv& row, int channel, std::size_t pair) {
    const float* samples = row.chroma[channel] + pair;
    const Lane own = load(samples);
    const Lane centred = add(own, row.offsets[channel]);
    return {Left ? multiply_add(row.left, subtract(load(samples - 1), own), centred) : centred,
            Right ? multiply_add(row.right, subtract(load(samples + 1), own), centred) : centred};
}

template <Result Kind>
PIXWELD_DEVICE void store_colors(const FromYuv& row, const Pairs (&colors)[3][2], std::size_t position) {
    store_pairs<Kind>(colors, row.results.data(), position);
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
    if constexpr (Kind == NodeRoutines::byte_triples || Kind == NodeRoutines::byte_quadruples) {
        auto first = pack_pairs(colors[0][0], colors[0][1]);
        const auto second = pack_pairs(colors[1][0], colors[1][1]);
        auto third = pack_pairs(colors[2][0], colors[2][1]);
        if (row.blue_first) std::swap(first, third);
        const auto fill = hn::Set(pair_bytes, row.fill);
        auto* pixels = as<std::uint8_t>(row.results[0]);
        if (Kind == NodeRoutines::byte_triples) {
            hn::StoreInterleaved3(first, second, third, pair_bytes, pixels + 3 * position);
        } else if (row.fill_first) {
            hn::StoreInterleaved4(fill, first, second, third, pair_bytes, pixels + 4 * position);
        } else {
            hn::StoreInterleaved4(first, second, third, fill, pair_bytes, pixels + 4 * position);
        }
    }
#endif
}

/// The chroma terms of device::mix for each colour, without the terms that are zero. Those could change only
/// the sign of a zero, and adding the luma term, which is never -0, makes that +0 either way.
PIXWELD_DEVICE std::array<Lane, 3> mix_chroma(const FromYuv& row, Lane u, Lane v) {
    return {multiply(row.red_weight, v),
            multiply_add(row.green_weights[1], v, multiply(row.green_weights[0], u)),
            multiply(row.blue_weight, u)};
}

/// `Left` and `Right` say whether FromYuv::left and FromYuv::right are in use.
template <class Sample, Result Kind, bool Left, bool Right>
void from_pairs(const FromYuv& given) {
    const FromYuv row = given;  // Stores cannot alias a local copy, so it stays in registers.
    for (std::size_t n = 0; n < row.count / 2; n += 2 * lanes) {
        prefetch_pairs<2 * sizeof(Sample)>(row.planes_ahead[0], n);
        prefetch_pairs<2 * sizeof(Sample)>(row.planes_ahead[1], n);
        prefetch_pairs<8>(row.pixels_ahead, n);
        Pairs colors[3][2];
        HWY_UNROLL(2)
        for (std::size_t part = 0; part < 2; ++part) {
            const std::size_t pair = n + lanes * part;
            const Pairs u = chroma_pairs<Left, Right>(row, 0, pair);
            const Pairs v = chroma_pairs<Left, Right>(row, 1, pair);
            Pairs y = load_pairs<Sample>(row.luma, 2 * pair);
            y = {add(y.first, row.offsets[2]), add(y.second, row.offsets[2])};
            const std::array<Lane, 3> first = mix_chroma(row, u.first, v.first);
            const std::array<Lane, 3> second = Right ? mix_chroma(row, u.second, v.second) : first;
            HWY_UNROLL(3)
            for (int channel = 0; channel < 3; ++channel) {
                colors[channel][part] = {multiply_add(row.luma_weight, y.first, first[channel]),
                                         multiply_add(row.luma_weight, y.second, second[channel])};
            }
        }
        store_colors<Kind>(row, colors, 2 * n);
    }
}

template <class Sample, Result Kind>
void from_yuv(const FromYuv& row) {
    if (row.left != 0) return from_pairs<Sample, Kind, true, true>(row);
    if (row.right != 0) return from_pairs<Sample, Kind, false, true>(row);
    from_pairs<Sample, Kind, false, false>(row);
}

/// One row of the matrix, in the same order of operations as device::mix.
PIXWELD_DEVICE Lane mix_colors(const float* weights, Lane red, Lane green, Lane blue) {
    return multiply_add(weights[2], blue,
                        multiply_add(weights[1], green, multiply_add(weights[0], red, weights[3])));
}

template <class Sample, Result Kind>
void to_yuv(const ToYuv& given) {
    const ToYuv row = given;
    const std::byte* const planes[] = {row.planes[0], row.planes[1], row.planes[2]};
    float matrix[3][4];
    std::copy_n(row.matrix, 12, &matrix[0][0]);
    for (std::size_t n = 0; n < row.count; n += 4 * lanes) {
        prefetch_pairs<2>(row.planes_ahead[0], n / 2);
        prefetch_pairs<2>(row.planes_ahead[1], n / 2);
        prefetch_pairs<8>(row.pixels_ahead, n / 2);
        Pairs luma[1][2];
        HWY_UNROLL(2)
        for (std::size_t part = 0; part < 2; ++part) {
            const std::size_t position = n + 2 * lanes * part;
            const Pairs red = load_pairs<Sample>(planes[0], position);
            const Pairs green = load_pairs<Sample>(planes[1], position);
            const Pairs blue = load_pairs<Sample>(planes[2], position);
            HWY_UNROLL(3)
            for (int channel = 0; channel < 3; ++channel) {
                const float* weights = matrix[channel];
                const Pairs mixed = {mix_colors(weights, red.first, green.first, blue.first),
                                     mix_colors(weights, red.second, green.second, blue.second)};
                if (channel < 2) {
                    store(mixed.first, row.chroma[channel][0] + position / 2);
                    store(mixed.second, row.chroma[channel][1] + position / 2);
                } else if (Kind == NodeRoutines::byte_planes && std::is_same_v<Sample, float>) {
                    // With its operands in this order, `at_most` passes a NaN through.
                    luma[0][part] = {at_most(255.0F, mixed.first), at_most(255.0F, mixed.second)};
                } else {
                    luma[0][part] = mixed;
                }
            }
        }
        store_pairs<Kind>(luma, &row.luma, n);
    }
}

template <class Sample>
constexpr std::array<NodeRoutines::ReadYuv*, 4> list_yuv_readers() {
    using enum NodeRoutines::Result;
    if constexpr (packs_pairs && sizeof(Sample) == 1)
        return {from_yuv<Sample, float_planes>, from_yuv<Sample, byte_planes>, from_yuv<Sample, byte_triples>,
                from_yuv<Sample, byte_quadruples>};
    return {from_yuv<Sample, float_planes>};
}

template <class Sample>
constexpr std::array<NodeRoutines::WriteYuv*, 2> list_yuv_writers() {
    using enum NodeRoutines::Result;
    if constexpr (packs_pairs) return {to_yuv<Sample, float_planes>, to_yuv<Sample, byte_planes>};
    return {to_yuv<Sample, float_planes>};
}
