#include "codecs/npy/header.hpp"

#include <fmt/format.h>

#include <charconv>
#include <set>

#include "codecs/raster.hpp"
#include "core/numbers.hpp"

namespace pixweld::npy {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::string_view white_space = " \t\r\n";
constexpr std::size_t max_header_bytes = 1 << 20;

class HeaderParser {
public:
    explicit HeaderParser(std::string_view text) : rest_(text) {}

    Header parse() {
        Header header;
        std::set<std::string_view> keys;
        expect("{");
        while (!accept("}")) {
            const std::string_view key = string();
            keys.insert(key);
            expect(":");
            if (key == "descr") {
                if (accept("[") || accept("{") || accept("(")) return {};
                header.type = string();
            } else if (key == "fortran_order") {
                header.fortran_order = accept("True");
                if (!header.fortran_order) expect("False");
            } else if (key == "shape") {
                header.shape = tuple();
            } else {
                refuse(fmt::format("it has the unknown key '{}'", raster::printable_prefix(key)));
            }
            if (!next_is("}")) expect(",");
        }
        if (keys.size() < 3 || header.type.empty()) refuse("it needs all of descr, fortran_order and shape");
        // An overstated header length would treat samples as padding, and shift the rest.
        if (rest_.find_first_not_of(white_space) != std::string_view::npos) throw_expected("its end");
        return header;
    }

private:
    [[noreturn]] static void refuse(std::string_view problem) {
        throw FileError(fmt::format("damaged NumPy header: {}", problem));
    }

    [[noreturn]] void throw_expected(std::string_view what) const {
        refuse(fmt::format("expected {}, not \"{}\"", what, raster::printable_prefix(rest_.substr(0, 12))));
    }

    /// Skips white space, and returns whether `word` comes next, without consuming it.
    bool next_is(std::string_view word) {
        rest_.remove_prefix(std::min(rest_.find_first_not_of(white_space), rest_.size()));
        return rest_.starts_with(word);
    }

    bool accept(std::string_view word) {
        if (!next_is(word)) return false;
        rest_.remove_prefix(word.size());
        return true;
    }

    void expect(std::string_view word) {
        if (!accept(word)) throw_expected(fmt::format("'{}'", word));
    }

    std::string_view string() {
        const std::size_t end =
            next_is("'") || next_is("\"") ? rest_.find(rest_[0], 1) : std::string_view::npos;
        if (end == std::string_view::npos) throw_expected("a string");
        const std::string_view text = rest_.substr(1, end - 1);
        rest_.remove_prefix(end + 1);
        return text;
    }

    std::vector<std::uint64_t> tuple() {
        std::vector<std::uint64_t> sides;
        expect("(");
        while (!accept(")")) {
            const auto [end, problem] =
                std::from_chars(rest_.data(), rest_.data() + rest_.size(), sides.emplace_back());
            if (problem != std::errc()) throw_expected("the length of a side");
            rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
            accept("L");  // Python 2 wrote this suffix.
            if (!next_is(")")) expect(",");
        }
        return sides;
    }

    std::string_view rest_;
};

std::string header_part(const platform::File& file, std::uint64_t offset, std::size_t size) {
    if (offset + size > file.size()) throw FileError("truncated NumPy file: it ends in its header");
    if (size > max_header_bytes) throw FileError("its header is past the limit of 1 MiB");
    std::string text(size, '\0');
    raster::read_exactly(file, offset, std::as_writable_bytes(std::span(text)));
    return text;
}

}  // namespace

Header read_header(const platform::File& file) {
    const std::string start = header_part(file, 0, magic.size() + 2);
    const int major = static_cast<unsigned char>(start[magic.size()]);
    const int minor = static_cast<unsigned char>(start.back());
    if (major < 1 || major > 3 || minor != 0)
        throw FileError(fmt::format("version {}.{} of NumPy's format is not supported", major, minor));

    const std::string digits = header_part(file, start.size(), major == 1 ? 2 : 4);
    std::size_t length = 0;
    for (std::size_t n = digits.size(); n-- > 0;)
        length = length << 8 | static_cast<unsigned char>(digits[n]);
    const std::string text = header_part(file, start.size() + digits.size(), length);
    Header header = HeaderParser(text).parse();
    header.size = start.size() + digits.size() + length;
    return header;
}

std::string header_text(SampleType type, const std::vector<std::int64_t>& shape) {
    std::string text = fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}), }}",
                                   size_of(type) == 1 ? '|' : '<', to_string(type)[0], size_of(type),
                                   fmt::join(shape, ", "));
    // The samples start at a multiple of 64 bytes, for readers that map the file into memory.
    const std::size_t before = magic.size() + 4;
    text.resize(round_up(before + text.size() + 1, 64) - before, ' ');
    text.back() = '\n';
    // The version, 1.0, is followed by the dictionary's length in two little-endian bytes.
    return std::string(magic) + std::string{1, 0, static_cast<char>(text.size()), 0} + text;
}

}  // namespace pixweld::npy
