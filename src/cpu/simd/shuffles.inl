// Byte shuffles between the planes of a packed format and arrays of samples. Included once for each
// instruction set.

#if HWY_TARGET == HWY_SCALAR
inline constexpr std::array<NodeRoutines::Unpack*, 2> unpackers = {};
inline constexpr std::array<NodeRoutines::Pack*, 2> packers = {};
#else
inline constexpr hn::Full128<std::uint8_t> block_bytes;
inline constexpr hn::Full128<std::uint16_t> block_samples;

template <bool HasTwoBytes>
void unpack(const Shuffle& shuffle, const std::byte* stored, std::byte* samples, std::size_t steps) {
    const auto gather = hn::LoadU(block_bytes, shuffle.gather.data());
    const auto to_top = hn::LoadU(block_samples, shuffle.to_top.data());
    const int spare_bits = 16 - shuffle.bits;
    const std::ptrdiff_t stored_step = shuffle.stored_step;
    const std::size_t sample_step = shuffle.sample_step;
    HWY_UNROLL(4)
    for (std::ptrdiff_t place = 0; steps > 0; --steps, place += stored_step, samples += sample_step) {
        auto bytes =
            hn::TableLookupBytesOr0(hn::LoadU(block_bytes, as<std::uint8_t>(stored + place)), gather);
        if constexpr (HasTwoBytes) {
            const auto topmost = hn::Mul(hn::BitCast(block_samples, bytes), to_top);
            bytes = hn::BitCast(block_bytes, hn::ShiftRightSame(topmost, spare_bits));
        }
        hn::StoreU(bytes, block_bytes, as<std::uint8_t>(samples));
    }
}

template <bool HasTwoBytes, int Channels>
void pack_channels(const Shuffle* given, const std::byte* const* samples, std::byte* stored,
                   std::size_t steps) {
    // Stores cannot alias local copies, so these stay in registers.
    Shuffle shuffles[Channels];
    const std::byte* next[Channels];
    std::copy_n(given, Channels, shuffles);
    std::copy_n(samples, Channels, next);
    const auto highest = hn::Set(block_samples, static_cast<std::uint16_t>((1 << given->bits) - 1));
    for (; steps > 0; --steps, stored += shuffles[0].stored_step) {
        auto all = hn::Zero(block_bytes);
        HWY_UNROLL(3)
        for (int channel = 0; channel < Channels; ++channel) {
            const Shuffle& shuffle = shuffles[channel];
            auto bytes = hn::LoadU(block_bytes, as<std::uint8_t>(next[channel]));
            next[channel] += shuffle.sample_step;
            if constexpr (HasTwoBytes) {
                const auto clipped = hn::Min(hn::BitCast(block_samples, bytes), highest);
                bytes = hn::BitCast(block_bytes,
                                    hn::Mul(clipped, hn::LoadU(block_samples, shuffle.to_place.data())));
                all |= hn::TableLookupBytesOr0(bytes, hn::LoadU(block_bytes, shuffle.scatter[1].data()));
            }
            all |= hn::TableLookupBytesOr0(bytes, hn::LoadU(block_bytes, shuffle.scatter[0].data()));
        }
        hn::StoreU(all, block_bytes, as<std::uint8_t>(stored));
    }
}

template <bool HasTwoBytes>
void pack(const Shuffle* shuffles, const std::byte* const* samples, int channels, std::byte* stored,
          std::size_t steps) {
    if (channels == 1) return pack_channels<HasTwoBytes, 1>(shuffles, samples, stored, steps);
    if (channels == 2) return pack_channels<HasTwoBytes, 2>(shuffles, samples, stored, steps);
    pack_channels<HasTwoBytes, 3>(shuffles, samples, stored, steps);
}

inline constexpr std::array<NodeRoutines::Unpack*, 2> unpackers = {unpack<false>, unpack<true>};
inline constexpr std::array<NodeRoutines::Pack*, 2> packers = {pack<false>, pack<true>};
#endif
