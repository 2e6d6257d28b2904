// Formats that are not supported, but common enough to be refused by their name.
#pragma once

#include <string_view>

namespace pixweld {

/// Throws a FileError if a file that starts this way is one. Some signatures are mere letters, so this is
/// only for a file that is no text matrix.
void refuse_if_foreign(std::string_view start);

}  // namespace pixweld
