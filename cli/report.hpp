// A batch's report, for people and for programs.
#pragma once

#include <string>
#include <vector>

#include "pixweld/files.hpp"

namespace pixweld::cli {

/// Files with the same warning share a line.
std::vector<std::string> warning_lines(const Report& report);

/// Errors and warnings, on standard error.
void print_problems(const Report& report);

std::string summary(const Report& report);

/// On standard output.
void print_json(const Report& report);

}  // namespace pixweld::cli
