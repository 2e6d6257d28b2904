// A command line as text.
#pragma once

#include <span>
#include <string>

namespace pixweld::cli {

/// What a shell splits back into exactly `words`. Any POSIX shell does, unless a word has characters that
/// cannot be shown: those take the $'...' of bash, zsh and ksh.
std::string shell_line(std::span<const std::string> words);

}  // namespace pixweld::cli
