#include "codecs/photo/bytes.hpp"

#include <algorithm>

#include "pixweld/error.hpp"

namespace pixweld::photo {

std::string_view Cursor::take(std::size_t count) {
    const std::uint64_t start = offset_;
    skip(count);
    if (offset_ > held_offset_ + held_.size()) {
        held_offset_ = start;
        held_.resize(std::max(count, batch_));
        held_.resize(file_->read(start, std::as_writable_bytes(std::span(held_))));
        if (held_.size() < count) throw_truncated();
    }
    return std::string_view(held_).substr(start - held_offset_, count);
}

std::string_view Cursor::peek(std::size_t count) {
    take(count);
    offset_ -= count;
    return std::string_view(held_).substr(offset_ - held_offset_, remaining());
}

void Cursor::skip(std::uint64_t count) {
    if (count > remaining()) throw_truncated();
    offset_ += count;
}

void throw_truncated() { throw FileError("the file is truncated"); }

}  // namespace pixweld::photo
