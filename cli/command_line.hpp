// The grammar of the command line, which the programs `pixweld` and `pixweld-preview` share.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "commands.hpp"

namespace pixweld::cli {

using Subcommand = std::function<int(const Invocation&)>;

/// Parses `arguments`, which exclude the program's name, and runs the subcommand that they select. `preview`
/// implements the subcommand of that name. Prints any error, and returns the process's exit status.
int run_command_line(std::vector<std::string> arguments, const Subcommand& preview);

}  // namespace pixweld::cli
