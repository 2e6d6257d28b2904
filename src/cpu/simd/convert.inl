// Conversions between stored pixels and planes of floats. Included once for each instruction set.

template <class Sample>
PIXWELD_DEVICE void copy_strided(const Sample* source, std::size_t source_step, Sample* target,
                                 std::size_t target_step, std::size_t count) {
    HWY_UNROLL(8)
    for (std::size_t n = 0; n < count; ++n) target[n * target_step] = source[n * source_step];
}

template <class Sample, int Channels>
void split_vectors(const Sample* pixels, std::byte* const* planes, std::size_t count) {
    constexpr hn::ScalableTag<Sample> tag;
    Sample* targets[Channels];
    for (int channel = 0; channel < Channels; ++channel) targets[channel] = as<Sample>(planes[channel]);
    for (std::size_t n = 0; n < count; n += hn::Lanes(tag)) {
        hn::Vec<decltype(tag)> parts[4];
        const Sample* first = pixels + n * Channels;
        if constexpr (Channels == 2) hn::LoadInterleaved2(tag, first, parts[0], parts[1]);
        if constexpr (Channels == 3) hn::LoadInterleaved3(tag, first, parts[0], parts[1], parts[2]);
        if constexpr (Channels == 4) hn::LoadInterleaved4(tag, first, parts[0], parts[1], parts[2], parts[3]);
        for (int channel = 0; channel < Channels; ++channel) {
            if (targets[channel] != nullptr) hn::StoreU(parts[channel], tag, targets[channel] + n);
        }
    }
}

template <class Sample>
void split(const std::byte* pixels, int channels, std::byte* const* planes, std::size_t count) {
    if (channels == 2) return split_vectors<Sample, 2>(as<Sample>(pixels), planes, count);
    if (channels == 3) return split_vectors<Sample, 3>(as<Sample>(pixels), planes, count);
    if (channels == 4) return split_vectors<Sample, 4>(as<Sample>(pixels), planes, count);
    for (int channel = 0; channel < channels; ++channel) {
        auto* plane = as<Sample>(planes[channel]);
        if (plane == nullptr) continue;
        copy_strided(as<Sample>(pixels) + channel, channels, plane, 1, count);
    }
}

template <class Sample, int Channels>
void merge_vectors(const std::byte* const* planes, Sample* pixels, std::size_t count) {
    constexpr hn::ScalableTag<Sample> tag;
    const Sample* sources[Channels];
    for (int channel = 0; channel < Channels; ++channel) sources[channel] = as<Sample>(planes[channel]);
    for (std::size_t n = 0; n < count; n += hn::Lanes(tag)) {
        hn::Vec<decltype(tag)> parts[4];
        for (int channel = 0; channel < Channels; ++channel)
            parts[channel] = hn::LoadU(tag, sources[channel] + n);
        Sample* first = pixels + n * Channels;
        if constexpr (Channels == 2) hn::StoreInterleaved2(parts[0], parts[1], tag, first);
        if constexpr (Channels == 3) hn::StoreInterleaved3(parts[0], parts[1], parts[2], tag, first);
        if constexpr (Channels == 4)
            hn::StoreInterleaved4(parts[0], parts[1], parts[2], parts[3], tag, first);
    }
}

template <class Sample>
void merge(const std::byte* const* planes, int channels, std::byte* pixels, std::size_t count) {
    if (channels == 2) return merge_vectors<Sample, 2>(planes, as<Sample>(pixels), count);
    if (channels == 3) return merge_vectors<Sample, 3>(planes, as<Sample>(pixels), count);
    if (channels == 4) return merge_vectors<Sample, 4>(planes, as<Sample>(pixels), count);
    for (int channel = 0; channel < channels; ++channel) {
        copy_strided(as<Sample>(planes[channel]), 1, as<Sample>(pixels) + channel, channels, count);
    }
}

template <class Integer>
PIXWELD_DEVICE Lane load_integers(const Integer* samples) {
    return hn::ConvertTo(
        floats, hn::PromoteTo(integers, hn::LoadU(hn::Rebind<Integer, decltype(floats)>(), samples)));
}

template <class Integer>
void decode_integer(const std::byte* samples, float* result, std::size_t count) {
    for (std::size_t first = 0; first < count; first += granule) {
        HWY_UNROLL(8)
        for (std::size_t n = first; n < first + granule; n += lanes)
            store(load_integers(as<Integer>(samples) + n), result + n);
    }
}

void decode_half(const std::byte* samples, float* result, std::size_t count) {
    constexpr hn::Rebind<std::uint16_t, decltype(floats)> tag;
    for (std::size_t n = 0; n < count; n += lanes) {
        store(half_to_float(hn::PromoteTo(words, hn::LoadU(tag, as<std::uint16_t>(samples) + n))),
              result + n);
    }
}

/// Supplies the values to be encoded: samples multiplied by a gain.
template <class Sample>
struct Scaled {
    const Sample* samples;
    float gain;

    PIXWELD_DEVICE Lane operator()(std::size_t n) const {
        if constexpr (std::is_same_v<Sample, float>) {
            return multiply(load(samples + n), gain);
        } else {
            return multiply(load_integers(samples + n), gain);
        }
    }
};

using Floats = Scaled<float>;

/// Stores the low bits of Quantize(value).
template <class Unsigned, Bits (*Quantize)(Lane), class Values>
PIXWELD_DEVICE void write_narrow(Values values, std::byte* result, std::size_t count) {
#if HWY_TARGET == HWY_SCALAR
    for (std::size_t n = 0; n < count; ++n) {
        as<Unsigned>(result)[n] = static_cast<Unsigned>(hn::GetLane(Quantize(values(n)).vector));
    }
#else
    // Packing whole vectors takes fewer shuffles than narrowing each vector separately.
    constexpr hn::Repartition<std::uint16_t, decltype(floats)> halves;
    constexpr hn::Repartition<std::uint8_t, decltype(floats)> bytes;
    for (std::size_t n = 0; n < count; n += 4 * lanes) {
        const auto first = hn::BitCast(halves, Quantize(values(n)).vector);
        const auto second = hn::BitCast(halves, Quantize(values(n + lanes)).vector);
        const auto third = hn::BitCast(halves, Quantize(values(n + 2 * lanes)).vector);
        const auto fourth = hn::BitCast(halves, Quantize(values(n + 3 * lanes)).vector);
        const auto low = hn::ConcatEven(halves, second, first);
        const auto high = hn::ConcatEven(halves, fourth, third);
        Unsigned* target = as<Unsigned>(result) + n;
        if constexpr (sizeof(Unsigned) == 1) {
            hn::StoreU(hn::ConcatEven(bytes, hn::BitCast(bytes, high), hn::BitCast(bytes, low)), bytes,
                       target);
        } else {
            hn::StoreU(low, halves, target);
            hn::StoreU(high, halves, target + 2 * lanes);
        }
    }
#endif
}

template <class Integer, class Values>
PIXWELD_DEVICE void write_integers(Values values, std::byte* result, std::size_t count) {
    using Limits = std::numeric_limits<Integer>;
    write_narrow<std::make_unsigned_t<Integer>, round_to_code<Limits::min(), Limits::max()>>(values, result,
                                                                                             count);
}

#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
/// Rounds four vectors and clamps them to bytes. NaN and values beyond the range of int32 give 0.
PIXWELD_DEVICE WordVector pack_bytes(FloatVector a, FloatVector b, FloatVector c, FloatVector d) {
#if HWY_TARGET == HWY_AVX2
    const __m256i low = _mm256_packs_epi32(_mm256_cvtps_epi32(a.raw), _mm256_cvtps_epi32(b.raw));
    const __m256i high = _mm256_packs_epi32(_mm256_cvtps_epi32(c.raw), _mm256_cvtps_epi32(d.raw));
    const WordVector packed{_mm256_packus_epi16(low, high)};
    static constexpr std::int32_t order[] = {0, 4, 1, 5, 2, 6, 3, 7};
#else
    const __m512i low = _mm512_packs_epi32(_mm512_cvtps_epi32(a.raw), _mm512_cvtps_epi32(b.raw));
    const __m512i high = _mm512_packs_epi32(_mm512_cvtps_epi32(c.raw), _mm512_cvtps_epi32(d.raw));
    const WordVector packed{_mm512_packus_epi16(low, high)};
    static constexpr std::int32_t order[] = {0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15};
#endif
    // The pack instructions work within each 16-byte block, so the order must be restored.
    return hn::TableLookupLanes(packed, hn::SetTableIndices(words, order));
}

/// Bytes are the most common output. The x86 pack instructions, which Highway does not offer, halve the work.
template <class Values>
PIXWELD_DEVICE void write_bytes(Values values, std::byte* result, std::size_t count) {
    constexpr hn::Repartition<std::uint8_t, decltype(floats)> bytes;
    for (std::size_t n = 0; n < count; n += 4 * lanes) {
        // With its operands in this order, `at_most` passes a NaN through.
        const WordVector code_values = pack_bytes(
            at_most(255.0F, values(n)).vector, at_most(255.0F, values(n + lanes)).vector,
            at_most(255.0F, values(n + 2 * lanes)).vector, at_most(255.0F, values(n + 3 * lanes)).vector);
        hn::StoreU(hn::BitCast(bytes, code_values), bytes, as<std::uint8_t>(result) + n);
    }
}
#else
template <class Values>
PIXWELD_DEVICE void write_bytes(Values values, std::byte* result, std::size_t count) {
    write_integers<std::uint8_t>(values, result, count);
}
#endif

void decode_float(const std::byte* samples, float* result, std::size_t count) {
    for (std::size_t n = 0; n < count; n += lanes) store(load(as<float>(samples) + n), result + n);
}

template <class Values>
PIXWELD_DEVICE void write_floats(Values values, std::byte* result, std::size_t count) {
    for (std::size_t first = 0; first < count; first += 4 * lanes) {
        HWY_UNROLL(4)
        for (std::size_t n = first; n < first + 4 * lanes; n += lanes)
            store(values(n), as<float>(result) + n);
    }
}

template <auto Write>
void encode_as(const float* values, float gain, std::byte* result, std::size_t count) {
    Write(Floats{values, gain}, result, count);
}

template <class Sample, auto Write>
void rescale(const std::byte* samples, float gain, std::byte* result, std::size_t count) {
    Write(Scaled<Sample>{as<Sample>(samples), gain}, result, count);
}

/// The routines from `Sample` to u8, u16 and f32, in the order of `rescaled_index`.
template <class Sample>
inline constexpr std::array<Routines::Rescale*, 3> rescalers = {
    rescale<Sample, write_bytes<Scaled<Sample>>>,
    rescale<Sample, write_integers<std::uint16_t, Scaled<Sample>>>,
    rescale<Sample, write_floats<Scaled<Sample>>>};

// The types that are wider than float32 are rare, so they use the kernel library's scalar conversions.
template <class Sample>
void decode_wide(const std::byte* samples, float* result, std::size_t count) {
    for (std::size_t n = 0; n < count; ++n) result[n] = Sample::decode(as<typename Sample::Raw>(samples)[n]);
}

template <class Sample>
void encode_wide(const float* values, float gain, std::byte* result, std::size_t count) {
    for (std::size_t n = 0; n < count; ++n)
        as<typename Sample::Raw>(result)[n] = Sample::encode(values[n] * gain);
}
