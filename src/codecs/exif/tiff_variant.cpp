// Field types, byte order and headers of TIFF and BigTIFF, as declared in ifd.hpp.
#include <bit>

#include "codecs/exif/ifd.hpp"

namespace pixweld::exif {

static_assert(std::endian::native == std::endian::little);

std::size_t size_of_type(int type) {
    constexpr int utf8 = 129;
    constexpr std::array<std::size_t, 19> sizes = {0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4, 0, 0, 8, 8, 8};
    return type == utf8 ? 1 : type < std::ssize(sizes) ? sizes.at(static_cast<std::size_t>(type)) : 0;
}

void reverse_each(std::span<std::byte> bytes, std::size_t size) {
    for (; size > 1 && bytes.size() >= size; bytes = bytes.subspan(size))
        std::ranges::reverse(bytes.first(size));
}

std::uint64_t TiffVariant::load(std::span<const std::byte> bytes) const {
    std::uint64_t value = 0;
    for (std::size_t n = 0; n < bytes.size(); ++n)
        value = value << 8 | std::to_integer<std::uint64_t>(bytes[big_endian ? n : bytes.size() - 1 - n]);
    return value;
}

void TiffVariant::store(std::uint64_t value, std::span<std::byte> bytes) const {
    for (std::size_t n = 0; n < bytes.size(); ++n, value >>= 8)
        bytes[big_endian ? bytes.size() - 1 - n : n] = static_cast<std::byte>(value);
}

void TiffVariant::convert(int type, std::span<std::byte> values) const {
    if (big_endian)
        reverse_each(values,
                     type == Tag::rationals || type == Tag::signed_rationals ? 4 : size_of_type(type));
}

std::vector<std::byte> TiffVariant::header(std::uint64_t first_directory) const {
    std::vector<std::byte> bytes(2 * offset_size());
    const std::span all(bytes);
    std::ranges::fill(all.first(2), static_cast<std::byte>(big_endian ? 'M' : 'I'));
    // The magic number, which in BigTIFF is followed by the size of an offset.
    store(is_bigtiff ? 43 : 42, all.subspan(2, 2));
    if (is_bigtiff) store(offset_size(), all.subspan(4, 2));
    store(first_directory, all.last(offset_size()));
    return bytes;
}

}  // namespace pixweld::exif
