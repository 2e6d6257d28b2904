#include "report/data_url.hpp"

#include "core/views.hpp"
#include "files/facade/encoded_picture.hpp"

namespace pixweld::cli {
namespace {

void append_base64(std::span<const std::byte> bytes, std::string& text) {
    constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (std::size_t at = 0; at < bytes.size(); at += 3) {
        const std::size_t count = std::min<std::size_t>(bytes.size() - at, 3);
        unsigned group = 0;
        for (std::size_t n = 0; n < count; ++n)
            group |= std::to_integer<unsigned>(bytes[at + n]) << (16 - 8 * n);
        for (std::size_t n = 0; n < 4; ++n) text += n <= count ? digits[group >> (18 - 6 * n) & 63] : '=';
    }
}

bool is_opaque(const ConstView& picture) {
    for (std::size_t at = 3; at < contiguous_size(picture); at += 4) {
        if (bytes_at(picture.data)[at] != std::byte{255}) return false;
    }
    return true;
}

}  // namespace

std::string data_url(const ConstView& picture, bool allow_lossy) {
    const bool as_jpeg = allow_lossy && is_opaque(picture);
    const std::vector<std::byte> file =
        encode_picture(picture, as_jpeg ? PictureEncoding::jpeg : PictureEncoding::png);
    std::string url = as_jpeg ? "data:image/jpeg;base64," : "data:image/png;base64,";
    append_base64(file, url);
    return url;
}

}  // namespace pixweld::cli
