// Conversion between text encodings, by the C library's iconv.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace pixweld {

/// `from` and `to` are iconv's names, such as "UTF-8", "UTF-16LE" and "ISO-8859-1". The result is unset if
/// `text` is not valid in `from`, if it has a character that `to` lacks, or if the system knows no such
/// encoding.
std::optional<std::string> recode(std::string_view text, const char* from, const char* to);

}  // namespace pixweld
