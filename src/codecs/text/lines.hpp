// Reads the lines of a text file with any line ending and encoding. The file must outlive the reader. A copy
// of a reader continues independently.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "platform/files.hpp"

namespace pixweld::text {

/// Lines end with LF, CRLF or CR. A file with the byte-order mark of UTF-16 or UTF-32 is converted to UTF-8.
/// Any other is taken as it is, which suits every encoding that extends ASCII.
class LineReader {
public:
    explicit LineReader(const platform::File& file);

    /// The next line without its ending, valid until the next call. Throws a FileError on binary data.
    std::optional<std::string_view> next();

    /// The number of the line that was returned last, from 1.
    std::int64_t number() const { return number_; }

    bool has_byte_order_mark() const { return has_byte_order_mark_; }

private:
    bool refill();

    const platform::File& file_;
    const char* encoding_ = nullptr;  ///< The name for iconv. Null if the text needs no conversion.
    bool has_byte_order_mark_ = false;
    std::uint64_t offset_ = 0;  ///< The file offset of the next chunk.
    std::string chunk_;
    std::size_t next_ = 0;
    std::string line_;
    bool after_return_ = false;  ///< The last line ended with CR, so an LF that follows belongs to it.
    std::int64_t number_ = 0;
};

}  // namespace pixweld::text
