// Generates the HTML of `run --report`. The page is self-contained: it has no script and loads nothing.
#pragma once

#include <span>

#include "report/html_report.hpp"

namespace pixweld::cli {

/// `entries` has one element for each of the report's files.
std::string report_markup(std::string_view pipeline, const Report& report,
                          std::span<const ReportEntry> entries);

}  // namespace pixweld::cli
