#include "codecs/png/text.hpp"

#include <fmt/format.h>
#include <libdeflate.h>
#include <zlib.h>

#include <charconv>

#include "platform/encodings.hpp"

namespace pixweld::png {
namespace {

/// Removes a zero-terminated field from the front of `bytes`, and returns it.
std::optional<std::string_view> take_field(std::string_view& bytes) {
    const std::size_t end = bytes.find('\0');
    if (end == std::string_view::npos) return std::nullopt;
    const std::string_view field = bytes.substr(0, end);
    bytes.remove_prefix(end + 1);
    return field;
}

std::optional<std::string> inflate_text(std::string_view compressed, std::size_t& inflate_budget) {
    z_stream stream{};
    if (inflateInit(&stream) != Z_OK) throw std::bad_alloc();
    const std::unique_ptr<z_stream, decltype(&inflateEnd)> owner(&stream, inflateEnd);
    stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(compressed.data()));
    stream.avail_in = compressed.size();
    std::string text;
    for (int result = Z_OK; result != Z_STREAM_END;) {
        std::array<char, 16 << 10> part;
        stream.next_out = reinterpret_cast<Bytef*>(part.data());
        stream.avail_out = std::min(part.size(), inflate_budget);
        result = inflate(&stream, Z_NO_FLUSH);
        const std::size_t count = stream.total_out - text.size();
        inflate_budget -= count;
        if (result != Z_OK && result != Z_STREAM_END) return std::nullopt;
        text.append(part.data(), count);
    }
    return text;
}

bool is_utf8(std::string_view text) { return recode(text, "UTF-8", "UTF-8").has_value(); }

/// The standard says Latin-1, but many programs write UTF-8. Real Latin-1 text is hardly ever valid UTF-8.
std::optional<std::string> to_utf8(std::string_view text) {
    return recode(text, is_utf8(text) ? "UTF-8" : "ISO-8859-1", "UTF-8");
}

}  // namespace

std::optional<std::string> content_of(const Chunk& chunk, std::size_t& inflate_budget) {
    std::string_view rest = chunk.data;
    if (!take_field(rest)) return std::nullopt;
    if (chunk.type == "tEXt") return to_utf8(rest);
    if (rest.size() < 2) return std::nullopt;
    if (chunk.type == "iTXt") {
        const bool is_compressed = rest[0] != 0;
        rest.remove_prefix(2);
        if (!take_field(rest) || !take_field(rest)) return std::nullopt;
        return is_compressed ? inflate_text(rest, inflate_budget) : std::string(rest);
    }
    std::optional content = inflate_text(rest.substr(1), inflate_budget);
    return content && chunk.type == "zTXt" ? to_utf8(*content) : std::move(content);
}

bool is_translated(const Chunk& chunk) {
    // After the keyword's zero and two bytes on compression, two zeros show that both fields are empty.
    return chunk.type == "iTXt" && photo::number_at(chunk.data, chunk.data.find('\0') + 3, 2) != 0;
}

std::string decode_raw_profile(std::string_view text) {
    // An empty line, the name and the length come first.
    for (int line = 0; line < 3 && !text.empty(); ++line)
        text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
    std::string bytes;
    while (text.size() >= 2) {
        if (photo::consume(text, "\n")) continue;
        std::uint8_t byte = 0;
        if (std::from_chars(text.data(), text.data() + 2, byte, 16).ptr != text.data() + 2) return "";
        bytes += static_cast<char>(byte);
        text.remove_prefix(2);
    }
    return bytes;
}

std::string raw_profile_chunk(std::string_view kind, std::string_view bytes) {
    constexpr std::size_t line = 36;
    std::string text = fmt::format("\n{}\n{:8}\n", kind, bytes.size());
    for (std::size_t done = 0; done < bytes.size(); done += line) {
        for (const unsigned char byte : bytes.substr(done, line)) text += fmt::format("{:02x}", byte);
        text += '\n';
    }
    return text_chunk("Raw profile type " + std::string(kind), text);
}

std::string text_chunk(std::string_view keyword, std::string_view text) {
    const bool is_ascii = std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
    const bool is_international = keyword == xmp_keyword || (!is_ascii && is_utf8(text));
    // One zero ends the keyword. iTXt has four more: two for no compression, and two that end empty fields.
    return make_chunk(is_international ? "iTXt" : "tEXt",
                      std::string(keyword).append(is_international ? 5 : 1, '\0').append(text));
}

std::string profile_chunk(std::string_view profile) {
    const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
        libdeflate_alloc_compressor(6), libdeflate_free_compressor);
    if (!compressor) throw std::bad_alloc();
    std::string compressed(libdeflate_zlib_compress_bound(compressor.get(), profile.size()), '\0');
    compressed.resize(libdeflate_zlib_compress(compressor.get(), profile.data(), profile.size(),
                                               compressed.data(), compressed.size()));
    return make_chunk("iCCP", std::string("ICC profile").append(2, '\0') + compressed);
}

}  // namespace pixweld::png
