// The program `pixweld`. It runs every subcommand itself except `preview`, for which it executes
// `pixweld-preview`. That is a separate program because distributions link cpp-httplib with OpenSSL, and
// loading those libraries would double the start-up time of every subcommand.
#include <fmt/format.h>

#include <algorithm>

#include "command_line.hpp"
#include "platform/programs.hpp"

namespace pixweld::cli {
namespace {

/// Passes on the arguments that follow the word "preview". Never returns, but throws on failure.
int execute_preview(std::span<const std::string> arguments) {
    if (PIXWELD_HAS_PREVIEW == 0) {
        throw UsageError(
            "this pixweld was built without cpp-httplib: install libcpp-httplib-dev and build again");
    }
    const std::filesystem::path program = platform::sibling_program("pixweld-preview");
    const std::error_code error =
        platform::replace_process(program, {std::ranges::find(arguments, "preview") + 1, arguments.end()});
    throw UsageError(fmt::format(
        "cannot run {}: {}; a preview needs the program pixweld-preview in the same folder as pixweld",
        program.string(), error.message()));
}

}  // namespace
}  // namespace pixweld::cli

int main(int count, char** values) {
    using namespace pixweld::cli;
    const std::vector<std::string> arguments(values + 1, values + count);
    return run_command_line(arguments,
                            [&](const Invocation& /*invocation*/) { return execute_preview(arguments); });
}
