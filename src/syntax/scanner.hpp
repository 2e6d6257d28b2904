// Reads the tokens of a pipeline's text: words, numbers, strings and lists. Methods skip leading blanks, and
// throw a ParseError for text that is malformed.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "steps/step.hpp"

namespace pixweld {

inline constexpr int max_list_depth = 4;

class Scanner {
public:
    explicit Scanner(std::string_view text) : text_(text) {}

    /// Where the next token starts.
    std::size_t position();
    bool at_end() { return position() == text_.size(); }

    /// Whether the next token starts with one of `symbols`. Consumes nothing.
    bool next_is_one_of(std::string_view symbols);

    /// Consumes `symbol` if it comes next.
    bool accept(char symbol);

    /// Consumes a word. The result is empty if no word comes next.
    std::string_view word();

    /// Consumes `name=` if that comes next, and returns the name.
    std::optional<std::string_view> keyword();

    /// Consumes a number, word, string or list. `depth` is the number of lists that enclose it.
    Literal literal(int depth = 0);

    /// Throws a ParseError that says that `what` was expected, and what comes next instead.
    [[noreturn]] void expected(std::string_view what);

private:
    // Each reads the rest of a literal that begins at `start`. An opening bracket or quote is already
    // consumed.
    Literal list(std::size_t start, char closing, int depth);
    Literal quoted(std::size_t start);
    Literal number(std::size_t start);

    std::string_view text_;
    std::size_t next_ = 0;
};

/// Whether `byte` continues a UTF-8 character.
inline bool is_utf8_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) == 0x80; }

}  // namespace pixweld
