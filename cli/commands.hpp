// The commands. Each returns the exit status, or throws.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pixweld/pixweld.hpp"

namespace pixweld::cli {

inline constexpr int all_done = 0;
inline constexpr int file_failed = 1;
inline constexpr int wrong_command = 2;

/// The command line, parsed. Each command reads the members that it has options for.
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
    std::vector<std::string> option_words;  ///< That gave `options`, for a command that `preview` writes.
};

int run(const Request& request);
int preview(const Request& request);
int info(const Request& request);
int list_steps(const Request& request);
int list_formats(const Request& request);
int explain_file(const Request& request);
int list_devices(const Request& request);

}  // namespace pixweld::cli
