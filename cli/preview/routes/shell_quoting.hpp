// Quotes a command for the user to paste into a shell.
#pragma once

#include <span>
#include <string>

namespace pixweld::cli {

/// A line that a shell splits back into exactly `words`. It works in any POSIX shell, unless a word has
/// unprintable characters, which need the $'...' syntax of bash, zsh and ksh.
std::string shell_line(std::span<const std::string> words);

}  // namespace pixweld::cli
