// Reads an array's samples in file order, converted to one of pixweld's sample types in the machine's byte
// order. The file must outlive the Samples.
#pragma once

#include <bit>
#include <optional>

#include "codecs/npy/header.hpp"

namespace pixweld::npy {

/// A NumPy scalar data type.
struct Dtype {
    char kind = 0;  ///< NumPy's kind character, such as f.
    std::size_t size = 0;
    std::endian order = std::endian::native;

    static Dtype parse(std::string_view type);

    /// The name for messages, such as i64, bool or complex.
    std::string name() const;

    /// Unset for unsupported types, and for 64-bit integers, whose values decide the type.
    std::optional<SampleType> type() const;

    bool is_64_bit_integer() const { return size == 8 && (kind == 'i' || kind == 'u'); }
};

class Samples {
public:
    /// Scans all `count` samples if they are 64-bit integers.
    Samples(const platform::File& file, std::uint64_t start, Dtype dtype, std::uint64_t count);

    /// Unset if no sample type holds every value.
    std::optional<SampleType> type() const { return type_; }

    /// Reads `count` samples of `type()`, from sample number `first` on.
    void read(std::uint64_t first, std::uint64_t count, std::byte* samples) const;

private:
    void read_stored(std::uint64_t first, std::span<std::byte> stored) const;

    /// Calls `visit` with each value, as an int64_t or a uint64_t.
    template <class Visit>
    void for_each_64_bit_integer(std::uint64_t first, std::uint64_t count, Visit visit) const;

    std::optional<SampleType> type_of_64_bit_integers(std::uint64_t count) const;

    const platform::File& file_;
    const std::uint64_t start_;  ///< The file offset of the first sample.
    const Dtype dtype_;
    const std::optional<SampleType> type_;
};

}  // namespace pixweld::npy
