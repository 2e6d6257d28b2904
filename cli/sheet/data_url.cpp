#include "sheet/data_url.hpp"

#include "codecs/codec.hpp"
#include "core/views.hpp"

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
    for (std::size_t at = 3; at < packed_size(picture); at += 4) {
        if (bytes_at(picture.data)[at] != std::byte{255}) return false;
    }
    return true;
}

}  // namespace

std::string data_url(const ConstView& picture, bool may_lose) {
    const bool as_jpeg = may_lose && is_opaque(picture);
    // A writer may change its pixels, so it gets a copy either way.
    const Image copy(picture.width, picture.height, Format::named(as_jpeg ? "rgb24" : "rgba"));
    Pipeline().run(picture, copy.view(), {.device = Device::cpu(), .threads = 1});

    std::vector<std::byte> file;
    Output output({}, false, {}, [&](std::span<const std::byte> bytes) {
        file.insert(file.end(), bytes.begin(), bytes.end());
    });
    Page page{picture.width, picture.height, copy.view().format, true};
    page.storage.quality = 90;
    Findings findings;
    const auto writer = open_writer(output, as_jpeg ? Container::jpeg : Container::png, {page}, findings);
    writer->write(0, 0, picture.height, bytes_at(copy.view().data));
    writer->commit();

    std::string address = as_jpeg ? "data:image/jpeg;base64," : "data:image/png;base64,";
    append_base64(file, address);
    return address;
}

}  // namespace pixweld::cli
