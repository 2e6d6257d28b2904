#include "syntax/scanner.hpp"

#include <fmt/format.h>

#include <charconv>
#include <string>

#include "core/text.hpp"

namespace pixweld {

std::size_t Scanner::position() {
    next_ = std::min(text_.find_first_not_of(" \t\r\n", next_), text_.size());
    return next_;
}

bool Scanner::next_is_one_of(std::string_view symbols) {
    return !at_end() && has_substring(symbols, text_.substr(next_, 1));
}

bool Scanner::accept(char symbol) {
    if (at_end() || text_[next_] != symbol) return false;
    ++next_;
    return true;
}

std::string_view Scanner::word() {
    const std::size_t start = position();
    while (next_ < text_.size() && (is_letter(text_[next_]) || (next_ > start && is_digit(text_[next_])))) {
        ++next_;
    }
    return text_.substr(start, next_ - start);
}

std::optional<std::string_view> Scanner::keyword() {
    const std::size_t start = position();
    const std::string_view name = word();
    if (!name.empty() && accept('=')) return name;
    next_ = start;
    return std::nullopt;
}

Literal Scanner::literal(int depth) {
    const std::size_t start = position();
    if (accept('[')) return list(start, ']', depth + 1);
    if (accept('(')) return list(start, ')', depth + 1);
    if (accept('"') || accept('\'')) return quoted(start);
    const std::string_view name = word();
    if (name.empty() || name == "inf" || name == "nan") return number(start);
    return {.kind = Literal::Kind::text, .text = std::string(name), .position = start};
}

Literal Scanner::list(std::size_t start, char closing, int depth) {
    if (depth > max_list_depth)
        throw ParseError{start, fmt::format("lists nest at most {} deep", max_list_depth)};
    Literal result{.kind = Literal::Kind::list, .position = start};
    while (!accept(closing)) {
        result.items.push_back(literal(depth));
        if (accept(',')) continue;
        if (!accept(closing)) expected(fmt::format("',' or '{}'", closing));
        // As in Python, parentheses without a comma only group.
        if (closing == ')' && result.items.size() == 1) return std::move(result.items[0]);
        break;
    }
    return result;
}

Literal Scanner::quoted(std::size_t start) {
    // There are no escapes, so that a Windows path can be written as it is.
    const std::size_t end = text_.find(text_[start], next_);
    if (end == std::string_view::npos) throw ParseError{start, "this string has no closing quote"};
    next_ = end + 1;
    return {.kind = Literal::Kind::text,
            .text = std::string(text_.substr(start + 1, end - start - 1)),
            .position = start};
}

Literal Scanner::number(std::size_t start) {
    next_ = start;
    const bool negative = accept('-');
    if (!negative) accept('+');
    if (at_end() || text_[next_] == '-') expected("a value");

    double value = 0;
    const char* const end = text_.data() + text_.size();
    const auto [rest, problem] = std::from_chars(text_.data() + next_, end, value);
    if (problem == std::errc::invalid_argument) expected("a value");
    if (problem == std::errc::result_out_of_range) throw ParseError{start, "this number is out of range"};
    next_ = static_cast<std::size_t>(rest - text_.data());
    if (rest != end && (is_letter(*rest) || *rest == '.')) {
        throw ParseError{start, "this is not a number: write one like 2, -0.5 or 1e-3"};
    }
    return {.number = negative ? -value : value, .position = start};
}

void Scanner::expected(std::string_view what) {
    if (at_end()) throw ParseError{next_, fmt::format("expected {}, but the pipeline ends here", what)};
    std::size_t end = next_ + 1;
    while (end < text_.size() && end < next_ + 4 && is_utf8_continuation(text_[end])) ++end;
    const auto first = static_cast<unsigned char>(text_[next_]);
    if (first < 0x20)
        throw ParseError{next_, fmt::format("expected {}, not the control character {}", what, first)};
    throw ParseError{next_,
                     fmt::format("expected {}, not '{}'{}", what, text_.substr(next_, end - next_),
                                 first >= 0x80 ? " (only plain ASCII quotes, signs and spaces count)" : "")};
}

}  // namespace pixweld
