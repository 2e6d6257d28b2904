#include "platform/encodings.hpp"

#include <iconv.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <memory>

#include "core/fork_safety.hpp"

namespace pixweld {

std::optional<std::string> recode(std::string_view text, const char* from, const char* to) {
    const ForkDelay delay;  // Opening and closing a converter take a global lock.
    const iconv_t opened = iconv_open(to, from);
    if (reinterpret_cast<std::intptr_t>(opened) == -1) return std::nullopt;
    const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, iconv_close);

    std::string result;
    char* input = const_cast<char*>(text.data());  // iconv's signature lacks the const, but it only reads.
    std::size_t unread = text.size();
    std::array<char, 4096> piece;
    while (unread > 0) {
        char* output = piece.data();
        std::size_t room = piece.size();
        const bool stopped =
            iconv(converter.get(), &input, &unread, &output, &room) == static_cast<std::size_t>(-1);
        if (stopped && errno != E2BIG) return std::nullopt;
        result.append(piece.data(), output);
    }
    return result;
}

}  // namespace pixweld
