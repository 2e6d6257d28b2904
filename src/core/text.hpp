#pragma once

#include <string_view>

namespace pixweld {

inline bool mentions(std::string_view text, std::string_view words) {
    return text.find(words) != std::string_view::npos;
}

}  // namespace pixweld
