#include "codecs/jpeg/error_manager.hpp"

#include <fmt/format.h>

#include <array>

#include "pixweld/error.hpp"

namespace pixweld::jpeg {

ErrorManager::ErrorManager(const char* message_prefix) : jpeg_error_mgr{}, message_prefix_(message_prefix) {
    jpeg_std_error(this);
    error_exit = [](j_common_ptr codec) {
        static_cast<ErrorManager*>(codec->err)->run_callback([codec] { throw_last(codec); });
    };
    output_message = [](j_common_ptr /*codec*/) {};
}

void ErrorManager::throw_last(j_common_ptr codec) {
    if (codec->err->msg_code == JERR_OUT_OF_MEMORY) throw std::bad_alloc();
    std::array<char, JMSG_LENGTH_MAX> message{};
    codec->err->format_message(codec, message.data());
    throw FileError(
        fmt::format("{}: {}", static_cast<ErrorManager*>(codec->err)->message_prefix_, message.data()));
}

}  // namespace pixweld::jpeg
