// The subcommands of `pixweld`. Each returns the process's exit status, or throws an Error, which
// run_command_line prints and turns into a status.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pixweld/pixweld.hpp"

namespace pixweld::cli {

inline constexpr int all_done = 0;
inline constexpr int file_failed = 1;
inline constexpr int wrong_command = 2;

/// The parsed command line. Each subcommand reads only the members that its own options set.
struct Request {
    std::string pipeline;
    std::vector<std::string> inputs;
    std::string output;
    std::string file;
    std::string step;
    FileOptions options;
    bool json = false;
    bool quiet = false;
    std::optional<std::string> report;
    int port = 0;
    bool opens_browser = true;
    /// The arguments that set `options`, which the preview repeats in the `run` command that it offers.
    std::vector<std::string> option_words;
};

int run(const Request& request);
int preview(const Request& request);
int info(const Request& request);
int list_steps(const Request& request);
int list_formats(const Request& request);
int explain_file(const Request& request);
int list_devices(const Request& request);

}  // namespace pixweld::cli
