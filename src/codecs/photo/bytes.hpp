// Helpers for parsing and building the headers of PNG and JPEG, which are handled as strings of bytes with
// big-endian numbers.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "platform/files.hpp"

namespace pixweld::photo {

inline std::span<const std::byte> bytes_of(std::string_view text) { return std::as_bytes(std::span(text)); }

inline std::string_view view_of(std::span<const std::byte> bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// The big-endian number in `size` bytes from `offset`. Bytes past the end are left out.
inline std::uint32_t number_at(std::string_view bytes, std::size_t offset, std::size_t size) {
    std::uint32_t number = 0;
    for (std::size_t n = offset; n < offset + size && n < bytes.size(); ++n)
        number = number << 8 | static_cast<std::uint8_t>(bytes[n]);
    return number;
}

/// The lowest `size` bytes of `number`, most significant first.
inline std::string big_endian(std::uint64_t number, std::size_t size) {
    std::string bytes(size, '\0');
    for (; size-- > 0; number >>= 8) bytes[size] = static_cast<char>(number & 0xff);
    return bytes;
}

/// Removes `prefix` from `bytes` if they start with it, and returns whether they did.
inline bool consume(std::string_view& bytes, std::string_view prefix) {
    if (!bytes.starts_with(prefix)) return false;
    bytes.remove_prefix(prefix.size());
    return true;
}

inline void invert(std::span<std::byte> bytes) {
    for (std::byte& byte : bytes) byte = ~byte;
}

/// A buffered read position in a file, which must outlive it. Moving past the end throws a FileError that
/// calls the file truncated.
class Cursor {
public:
    /// Each read from the file requests at least `read_size` bytes.
    Cursor(const platform::File& file, std::uint64_t offset, std::size_t read_size)
        : file_(&file), offset_(offset), read_size_(read_size) {}

    std::uint64_t offset() const { return offset_; }
    std::uint64_t remaining() const { return file_->size() - offset_; }

    /// Returns the next `count` bytes, which stay valid until the next call.
    std::string_view take(std::size_t count);
    /// Returns at least `count` bytes, and any further buffered ones, without advancing.
    std::string_view peek(std::size_t count);
    std::uint32_t take_number(std::size_t size) { return number_at(take(size), 0, size); }
    void skip(std::uint64_t count);

private:
    const platform::File* file_;
    std::uint64_t offset_;
    std::size_t read_size_;
    std::string buffer_;
    std::uint64_t buffer_offset_ = 0;  ///< The file offset of `buffer_`.
};

[[noreturn]] void throw_truncated();

}  // namespace pixweld::photo
