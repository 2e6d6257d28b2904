#include "codecs/pnm/cursor.hpp"

#include <fmt/format.h>

#include "pixweld/error.hpp"

namespace pixweld::pnm {

void Cursor::seek(std::uint64_t offset) {
    if (offset < start_ || offset > start_ + chunk_.size()) {
        start_ = offset;
        chunk_.clear();
    }
    next_ = offset - start_;
}

bool Cursor::refill() {
    start_ = offset();
    next_ = 0;
    chunk_.resize(16 << 10);
    chunk_.resize(file_.read(start_, std::as_writable_bytes(std::span(chunk_))));
    return !chunk_.empty();
}

void Cursor::take_comment(Comments& comments) {
    const auto keep = [&](int symbol) {
        if (comments.text.size() <= Comments::max_bytes) comments.text += static_cast<char>(symbol);
    };
    take();
    if (peek() == ' ') take();
    for (int symbol = take(); symbol != end && symbol != '\n' && symbol != '\r'; symbol = take())
        keep(symbol);
    keep('\n');
}

unsigned Cursor::take_sample(bool bitmap, unsigned maxval, Comments& comments) {
    skip_separators(comments);
    const std::uint64_t start = offset();
    if (peek() == end) throw FileError("truncated PNM: it ends before its last sample");
    unsigned sample = 0;
    int symbol = peek();
    do {
        if (symbol < '0' || symbol > '9')
            throw FileError(fmt::format("damaged PNM: the sample at byte {} is not a whole number", start));
        sample = sample * 10 + static_cast<unsigned>(symbol - '0');
        if (sample > maxval) refuse_sample(maxval, start);
        ++next_;
        symbol = peek();
    } while (!bitmap && symbol != end && symbol != '#' && !is_space(symbol));
    return sample;
}

void refuse_sample(unsigned maxval, std::uint64_t offset) {
    throw FileError(
        fmt::format("damaged PNM: the sample at byte {} is above the maxval, {}", offset, maxval));
}

}  // namespace pixweld::pnm
