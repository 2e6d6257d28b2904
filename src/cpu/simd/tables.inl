// Maps bytes to bytes through a 256-entry lookup table. Included once for each instruction set.

#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
/// A byte shuffle looks up 16 entries by the low bits of an index, and gives 0 for a negative index. So each
/// group of 16 entries is stored as its XOR with the group before. Within its half of the table, a byte
/// accumulates those differences from all groups up to its own.
void translate(const std::byte* code_values, const ByteTable& table, std::byte* result, std::size_t count) {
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
        auto low = hn::LoadU(bytes, as<std::int8_t>(code_values) + n);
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
void translate(const std::byte* code_values, const ByteTable& table, std::byte* result, std::size_t count) {
    HWY_UNROLL(8)
    for (std::size_t n = 0; n < count; ++n)
        as<std::uint8_t>(result)[n] = table[as<std::uint8_t>(code_values)[n]];
}
#endif
