// A batch's report, for people and for programs.
#pragma once

#include <string>

#include "pixweld/files.hpp"

namespace pixweld::cli {

/// Errors and warnings, on standard error. Files with the same warning share a line.
void print_problems(const Report& report);

std::string summary(const Report& report);

/// On standard output.
void print_json(const Report& report);

}  // namespace pixweld::cli
