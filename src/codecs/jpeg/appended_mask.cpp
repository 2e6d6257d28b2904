#include "codecs/jpeg/appended_mask.hpp"

#include <array>

#include "codecs/raster.hpp"

namespace pixweld::jpeg {
namespace {

constexpr std::size_t mask_piece_bytes = 16 << 10;

}  // namespace

bool AppendedMask::follows(const platform::File& file, std::uint64_t end) {
    std::array<std::byte, 4> length{};
    if (file.size() <= end + length.size()) return false;
    raster::read_exactly(file, file.size() - length.size(), length);
    raster::reorder(length, length.size(), std::endian::little);
    return raster::load<std::uint32_t>(length.data()) == end;
}

AppendedMask::AppendedMask(const platform::File& file, std::uint64_t end)
    : file_(file), offset_(end), compressed_(mask_piece_bytes) {
    if (inflateInit(&stream_) != Z_OK) throw std::bad_alloc();
}

void AppendedMask::read(std::uint64_t first, std::uint64_t count, std::uint8_t* mask) {
    for (std::uint64_t pixel = first; pixel < first + count; ++pixel) {
        while (pixel / 8 >= first_byte_ + bits_.size()) inflate_more();
        *mask++ = (bits_[pixel / 8 - first_byte_] >> pixel % 8 & 1) != 0 ? 255 : 0;
    }
}

void AppendedMask::inflate_more() {
    if (stream_.avail_in == 0) {
        stream_.next_in = compressed_.data();
        stream_.avail_in =
            static_cast<uInt>(file_.read(offset_, std::as_writable_bytes(std::span(compressed_))));
        offset_ += stream_.avail_in;
    }
    first_byte_ += bits_.size();
    bits_.resize(mask_piece_bytes);
    stream_.next_out = bits_.data();
    stream_.avail_out = mask_piece_bytes;
    const int status = inflate(&stream_, Z_NO_FLUSH);
    bits_.resize(mask_piece_bytes - stream_.avail_out);
    if (status != Z_OK && (status != Z_STREAM_END || bits_.empty()))
        throw FileError("damaged JPEG: the mask after its end cannot be read");
}

}  // namespace pixweld::jpeg
