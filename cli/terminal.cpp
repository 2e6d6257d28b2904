#include "terminal.hpp"

#include <fmt/format.h>

#include <cstdio>

#include "platform/streams.hpp"
#include "platform/system.hpp"

namespace pixweld::cli {
namespace {

/// True for control characters, line separators, and marks that change the direction of the surrounding text.
bool is_control_character(char32_t code) {
    return code < 0xa0 || code == 0x61c || code == 0x200e || code == 0x200f ||
           (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x206f);
}

/// The length in bytes of the UTF-8 character at the start of `text`, or 0 if it is invalid or not printable.
std::size_t printable_length(std::string_view text) {
    const auto byte = [text](std::size_t n) {
        return n < text.size() ? static_cast<unsigned char>(text[n]) : 0;
    };
    const int first = byte(0);
    if (first < 0x80) return first >= 0x20 && first != 0x7f ? 1 : 0;
    if (first < 0xc2 || first > 0xf4) return 0;
    const std::size_t length = first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
    char32_t code = first & (0x7f >> length);
    for (std::size_t n = 1; n < length; ++n) {
        if ((byte(n) & 0xc0) != 0x80) return 0;
        code = code << 6 | (byte(n) & 0x3f);
    }
    const std::size_t shortest = code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    const bool is_character = code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
    return length == shortest && is_character && !is_control_character(code) ? length : 0;
}

}  // namespace

std::string printable(std::string_view text, Lines lines) {
    std::string result;
    while (!text.empty()) {
        const std::size_t length = text[0] == '\n' && lines == Lines::keep ? 1 : printable_length(text);
        if (length == 0) {
            result += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
        } else {
            result += text.substr(0, length);
        }
        text.remove_prefix(length == 0 ? 1 : length);
    }
    return result;
}

void print_diagnostic(std::string_view kind, std::string_view text, Lines lines) {
    std::fputs(fmt::format("pixweld: {}: {}\n", kind, printable(text, lines)).c_str(), stderr);
}

bool ProgressBar::is_wanted() {
    return platform::is_standard_error_a_terminal() && platform::environment("TERM") != "dumb";
}

ProgressBar::~ProgressBar() {
    // The escape sequence erases the rest of the line.
    if (drawn_) std::fputs("\r\x1b[K", stderr);
}

void ProgressBar::show(std::size_t files_done, std::size_t files, double fraction) {
    const Clock::time_point now = Clock::now();
    if (now < next_drawing_) return;
    next_drawing_ = now + std::chrono::milliseconds(100);
    drawn_ = true;

    constexpr int width = 24;
    std::string line = fmt::format("\r[{:<{}}] {:3.0f}%  {}/{} files",
                                   std::string(static_cast<std::size_t>(fraction * width), '#'), width,
                                   100 * fraction, files_done, files);
    const double seconds = std::chrono::duration<double>(now - start_).count();
    if (seconds > 1 && fraction > 0.01)
        line += fmt::format(", {:.0f} s left", seconds * (1 - fraction) / fraction);
    std::fputs((line + "\x1b[K").c_str(), stderr);
}

}  // namespace pixweld::cli
