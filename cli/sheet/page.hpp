// Generates the HTML of `run --report`. The page is self-contained: it has no script and loads nothing.
#pragma once

#include <span>

#include "sheet/contact_sheet.hpp"

namespace pixweld::cli {

/// `entries` has one element for each of the report's files.
std::string sheet_page(std::string_view pipeline, const Report& report, std::span<const SheetEntry> entries);

}  // namespace pixweld::cli
