#include "preview/routes/shell_quoting.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "terminal.hpp"

namespace pixweld::cli {
namespace {

std::string shell_word(const std::string& word) {
    const auto is_plain = [](char symbol) {
        return is_letter(symbol) || is_digit(symbol) || has_substring("+,-./:", {&symbol, 1});
    };
    if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;

    std::string inner;
    if (printable(word, Lines::keep) != word) {
        // Octal escapes, since some shells read more than two digits after \x.
        for (const char symbol : word) {
            inner += is_plain(symbol) ? std::string(1, symbol)
                                      : fmt::format("\\{:03o}", static_cast<unsigned char>(symbol));
        }
        return "$'" + inner + "'";
    }
    if (has_substring(word, "'") && word.find_first_of("\"$`\\!") == std::string::npos)
        return '"' + word + '"';
    for (const char symbol : word) inner += symbol == '\'' ? "'\\''" : std::string(1, symbol);
    return "'" + inner + "'";
}

}  // namespace

std::string shell_line(std::span<const std::string> words) {
    std::string line;
    for (const std::string& word : words) line.append(line.empty() ? "" : " ").append(shell_word(word));
    return line;
}

}  // namespace pixweld::cli
