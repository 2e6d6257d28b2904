#include "codecs/text/lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "pixweld/error.hpp"
#include "platform/encodings.hpp"

namespace pixweld::text {
namespace {

constexpr std::size_t chunk_bytes = 64 << 10;

struct ByteOrderMark {
    std::string_view bytes;
    const char* encoding;
};

// The mark of UTF-32LE starts like that of UTF-16LE.
constexpr std::array<ByteOrderMark, 5> byte_order_marks = {{{{"\xff\xfe\0\0", 4}, "UTF-32LE"},
                                                            {{"\0\0\xfe\xff", 4}, "UTF-32BE"},
                                                            {"\xff\xfe", "UTF-16LE"},
                                                            {"\xfe\xff", "UTF-16BE"},
                                                            {"\xef\xbb\xbf", nullptr}}};

bool is_control_other_than_tab(unsigned char symbol) { return symbol < 0x20 && symbol != '\t'; }

}  // namespace

LineReader::LineReader(const platform::File& file) : file_(file) {
    std::string start(4, '\0');
    start.resize(file.read(0, std::as_writable_bytes(std::span(start))));
    const auto mark = std::ranges::find_if(
        byte_order_marks, [&](const ByteOrderMark& each) { return start.starts_with(each.bytes); });
    if (mark == byte_order_marks.end()) return;
    has_byte_order_mark_ = true;
    encoding_ = mark->encoding;
    offset_ = mark->bytes.size();
}

bool LineReader::refill() {
    chunk_.resize(chunk_bytes);
    chunk_.resize(file_.read(offset_, std::as_writable_bytes(std::span(chunk_))));
    next_ = 0;
    if (encoding_ == nullptr) {
        offset_ += chunk_.size();
        return !chunk_.empty();
    }
    std::optional converted = recode(chunk_, encoding_, "UTF-8");
    // A whole chunk may end between the two halves of a UTF-16 character.
    if (!converted && chunk_.size() == chunk_bytes) {
        chunk_.resize(chunk_bytes - 2);
        converted = recode(chunk_, encoding_, "UTF-8");
    }
    if (!converted)
        throw FileError(
            fmt::format("damaged or truncated {} text: a character is invalid or incomplete", encoding_));
    offset_ += chunk_.size();
    chunk_ = std::move(*converted);
    return !chunk_.empty();
}

std::optional<std::string_view> LineReader::next() {
    line_.clear();
    ++number_;
    while (next_ < chunk_.size() || refill()) {
        if (std::exchange(after_return_, false) && chunk_[next_] == '\n') ++next_;
        const std::string_view rest = std::string_view(chunk_).substr(next_);
        const auto length =
            static_cast<std::size_t>(std::ranges::find_if(rest, is_control_other_than_tab) - rest.begin());
        line_ += rest.substr(0, length);
        next_ += length;
        if (length == rest.size()) continue;

        const char ending = chunk_[next_++];
        if (ending != '\n' && ending != '\r') {
            throw FileError(
                fmt::format("line {}: the byte 0x{:02x} is binary data, not text{}", number_, ending,
                            ending == 0 ? " (save UTF-16 without a byte-order mark as UTF-8)" : ""));
        }
        after_return_ = ending == '\r';
        return line_;
    }
    if (line_.empty()) return std::nullopt;
    return line_;
}

}  // namespace pixweld::text
