// The subcommands of `pixweld`. Each returns the process's exit status, or throws an Error, which
// run_command_line prints and turns into a status.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pixweld/pixweld.hpp"

namespace pixweld::cli {

inline constexpr int exit_success = 0;
inline constexpr int exit_file_failed = 1;
inline constexpr int exit_usage_error = 2;  ///< Nothing was written.

/// The parsed command line. Each subcommand reads only the members that its own options set.
struct Invocation {
    std::string pipeline;
    std::vector<std::string> inputs;
    std::string output;
    std::string file;  ///< The single input of `preview` and `explain`.
    std::string step;  ///< The one step that `steps` should describe, or empty for all.
    FileOptions options;
    bool json = false;
    bool quiet = false;
    std::optional<std::string> report;  ///< The path of the HTML report.
    int port = 0;
    bool opens_browser = true;
    /// The arguments that set `options`, which the preview repeats in the `run` command that it offers.
    std::vector<std::string> option_arguments;
};

int run(const Invocation& invocation);
int info(const Invocation& invocation);
int list_steps(const Invocation& invocation);
int list_formats(const Invocation& invocation);
int explain_file(const Invocation& invocation);
int list_devices(const Invocation& invocation);

}  // namespace pixweld::cli
