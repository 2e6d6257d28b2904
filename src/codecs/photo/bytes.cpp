#include "codecs/photo/bytes.hpp"

#include <algorithm>

#include "pixweld/error.hpp"

namespace pixweld::photo {

std::string_view Cursor::take(std::size_t count) {
    const std::uint64_t start = offset_;
    skip(count);
    if (offset_ > buffer_offset_ + buffer_.size()) {
        buffer_offset_ = start;
        buffer_.resize(std::max(count, read_size_));
        buffer_.resize(file_->read(start, std::as_writable_bytes(std::span(buffer_))));
        if (buffer_.size() < count) throw_truncated();
    }
    return std::string_view(buffer_).substr(start - buffer_offset_, count);
}

std::string_view Cursor::peek(std::size_t count) {
    take(count);
    offset_ -= count;
    return std::string_view(buffer_).substr(offset_ - buffer_offset_, remaining());
}

void Cursor::skip(std::uint64_t count) {
    if (count > remaining()) throw_truncated();
    offset_ += count;
}

void throw_truncated() { throw FileError("the file is truncated"); }

}  // namespace pixweld::photo
