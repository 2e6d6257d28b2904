// Formats the Report of a finished batch, as text for people and as JSON for programs.
#pragma once

#include <string>
#include <vector>

#include "pixweld/files.hpp"

namespace pixweld::cli {

/// One line for each distinct warning, which names the first few files that have it.
std::vector<std::string> warning_lines(const Report& report);

/// Prints the warnings, and the errors of failed files, on standard error.
void print_problems(const Report& report);

std::string summary(const Report& report);

/// Prints the whole report as JSON on standard output.
void print_json(const Report& report);

}  // namespace pixweld::cli
