// A buffered scanner for the text in a PNM file: headers, comments and plain (ASCII) samples. The file must
// outlive it.
#pragma once

#include <cstdint>
#include <string>

#include "platform/files.hpp"

namespace pixweld::pnm {

inline bool is_space(int symbol) { return symbol == ' ' || (symbol >= '\t' && symbol <= '\r'); }

/// The comments of one image, a line each.
struct Comments {
    static constexpr std::size_t max_bytes = 1 << 20;

    std::string text;  ///< Stops growing once it is past `max_bytes`.
};

class Cursor {
public:
    static constexpr int end = -1;  ///< What `peek` and `take` return at the end of the file.

    explicit Cursor(const platform::File& file) : file_(file) {}

    std::uint64_t offset() const { return start_ + next_; }
    void seek(std::uint64_t offset);

    int peek() { return next_ < chunk_.size() || refill() ? static_cast<unsigned char>(chunk_[next_]) : end; }

    int take() {
        const int symbol = peek();
        if (symbol != end) ++next_;
        return symbol;
    }

    /// Consumes a comment, from the # at the cursor through the CR or LF that ends it.
    void take_comment(Comments& comments);

    /// Skips white space, and collects any comments in it.
    void skip_separators(Comments& comments) {
        for (int symbol = peek(); symbol == '#' || is_space(symbol); symbol = peek())
            symbol == '#' ? take_comment(comments) : void(++next_);
    }

    /// Reads one sample of a plain image. The samples of a `bitmap` are single digits, which need no
    /// separator. Throws a FileError if it is invalid.
    unsigned take_sample(bool bitmap, unsigned maxval, Comments& comments);

private:
    bool refill();

    const platform::File& file_;
    std::uint64_t start_ = 0;  ///< The file offset of `chunk_`.
    std::string chunk_;
    std::size_t next_ = 0;  ///< The position of the cursor in `chunk_`.
};

/// Throws the FileError for a sample above `maxval` at the file offset `offset`.
[[noreturn]] void refuse_sample(unsigned maxval, std::uint64_t offset);

}  // namespace pixweld::pnm
