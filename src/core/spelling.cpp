#include "core/spelling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "core/text.hpp"

namespace pixweld {
namespace {

constexpr std::string_view mark_opening = "`--";

/// One option in backticks. `begin` and `end` are offsets in the text, and include the backticks.
struct OptionMark {
    std::size_t begin;
    std::size_t end;
    std::string_view name;
    std::string_view value;
};

/// Finds the first mark: in backticks, two dashes, a name of small letters and dashes, and at most one value.
std::optional<OptionMark> find_mark(std::string_view text) {
    constexpr std::size_t none = std::string_view::npos;
    for (std::size_t at = text.find(mark_opening); at != none; at = text.find(mark_opening, at + 1)) {
        const std::size_t start = at + mark_opening.size();
        const std::size_t close = text.find('`', start);
        if (close == none) break;
        const std::string_view words = text.substr(start, close - start);
        const std::string_view name = words.substr(0, words.find(' '));
        const std::string_view value = words.substr(std::min(name.size() + 1, words.size()));
        if (!name.empty() && name.find_first_not_of("abcdefghijklmnopqrstuvwxyz-") == none &&
            !has_substring(value, " "))
            return OptionMark{at, close + 1, name, value};
    }
    return std::nullopt;
}

std::string spell_as_cpp(std::string_view name, std::string_view value) {
    if (!value.empty()) return fmt::format(R"(FileOptions::set("{}", "{}"))", name, value);
    std::string member(name == "compress" ? "compression" : name);
    std::ranges::replace(member, '-', '_');
    return "FileOptions::" + member;
}

/// Removes the piece of advice that starts at the last semicolon of `done` and continues in `rest`. Returns
/// false if there is no such semicolon. One that is followed by a colon belongs to a file's name, and does
/// not count.
bool drop_advice(std::string& done, std::string_view& rest) {
    const std::size_t start = done.rfind("; ");
    if (start == std::string::npos || done.find(": ", start) != std::string::npos) return false;
    done.resize(start);
    rest.remove_prefix(std::min(rest.find_first_of(";\n"), rest.size()));
    return true;
}

}  // namespace

std::string spell_as_flag(std::string_view name, std::string_view value) {
    return fmt::format("--{}{}{}", name, value.empty() ? "" : " ", value);
}

bool has_marked_option(std::string_view message) { return find_mark(message).has_value(); }

std::string spelled(std::string_view message, const OptionSpeller& speller) {
    std::string done;
    std::string_view previous_name;
    while (const std::optional mark = find_mark(message)) {
        const std::string_view before = message.substr(0, mark->begin);
        const bool is_next_choice = mark->name == previous_name && (before == ", " || before == " or ");
        done += before;
        message.remove_prefix(mark->end);
        previous_name = mark->value.empty() ? "" : mark->name;

        const std::string option =
            speller ? speller(mark->name, mark->value) : spell_as_cpp(mark->name, mark->value);
        if (option.empty()) {
            if (!drop_advice(done, message)) done += fmt::format("run's option '{}'", mark->name);
        } else {
            // In a list of choices the flag is written once: "--type u8 or u16".
            done += is_next_choice && option == spell_as_flag(mark->name, mark->value) ? mark->value : option;
        }
    }
    return done.append(message);
}

}  // namespace pixweld
