// A matcher for exceptions and their messages.
#pragma once

#include <gmock/gmock.h>

#include <string>

namespace support {

/// Matches a function that throws `Error` with `words` in its message.
template <class Error>
auto fails_with(const std::string& words) {
    return testing::ThrowsMessage<Error>(testing::HasSubstr(words));
}

}  // namespace support
