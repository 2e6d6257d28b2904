// From bytes to bytes through a table. Read once for each instruction set.

#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
/// A shuffle looks up 16 entries by an index's low bits, and gives 0 for a negative one. So in each half of
/// the table, a code collects from every 16 up to its own how they differ from the 16 before.
void translate(const std::byte* codes, const ByteTable& table, std::byte* result, std::size_t count) {
    constexpr hn::Repartition<std::int8_t, decltype(floats)> bytes;
    constexpr std::size_t groups = 8;
    const auto* entries = reinterpret_cast<const std::int8_t*>(table.data());
    hn::Vec<decltype(bytes)> changes[2 * groups];
    HWY_UNROLL(16)
    for (std::size_t group = 0; group < 2 * groups; ++group) {
        changes[group] = hn::LoadDup128(bytes, entries + 16 * group);
        if (group % groups > 0) changes[group] ^= hn::LoadDup128(bytes, entries + 16 * (group - 1));
    }
    for (std::size_t n = 0; n < count; n += hn::Lanes(bytes)) {
        auto low = hn::LoadU(bytes, as<std::int8_t>(codes) + n);
        auto high = low ^ hn::Set(bytes, -128);
        auto found = hn::Zero(bytes);
        HWY_UNROLL(8)
        for (std::size_t group = 0; group < groups; ++group) {
            found ^= hn::TableLookupBytesOr0(changes[group], low) ^
                     hn::TableLookupBytesOr0(changes[groups + group], high);
            low = hn::SaturatedSub(low, hn::Set(bytes, 16));
            high = hn::SaturatedSub(high, hn::Set(bytes, 16));
        }
        hn::StoreU(found, bytes, as<std::int8_t>(result) + n);
    }
}
#else
void translate(const std::byte* codes, const ByteTable& table, std::byte* result, std::size_t count) {
    HWY_UNROLL(8)
    for (std::size_t n = 0; n < count; ++n) as<std::uint8_t>(result)[n] = table[as<std::uint8_t>(codes)[n]];
}
#endif
