// Parses one line of a text matrix: strips its comment, splits it into cells, and reads their numbers. The
// views that are returned point into the line.
#pragma once

#include <cstddef>
#include <string_view>
#include <system_error>
#include <vector>

namespace pixweld::text {

/// `blanks` are spaces and tabs alike. With `tabs`, a cell may have spaces in it.
enum class Separator : char { blanks = ' ', tabs = '\t', commas = ',', semicolons = ';' };

/// A comment starts with a word that starts with # or %, unless that is a spreadsheet's error such as #N/A.
std::string_view without_comment(std::string_view line);

/// Commas separate only where nothing else does: beside semicolons or blanks they are decimal marks.
Separator separator_of(std::string_view line);

/// Whether commas, semicolons or tabs alone separate the cells, as spreadsheets and pandas write them.
bool is_delimited(std::string_view line, Separator separator);

/// Sets `cells` to the cells up to the last non-empty one, without their quotes and surrounding blanks. With
/// Separator::blanks, only tabs make empty cells. Returns the number of trailing empty cells.
std::size_t split(std::string_view line, Separator separator, std::vector<std::string_view>& cells);

/// Parses a float or a double, in any locale, with a decimal point or comma. A number too small for the type
/// is 0, and one too large for it is out of range.
template <class Number>
std::errc parse_number(std::string_view cell, Number& number);

/// Whether the point or comma at `at` could also be a thousands separator, as in 1,234.
bool may_group_thousands(std::string_view cell, std::size_t at);

/// Programs that separate with semicolons do so because the comma is their decimal mark.
inline char usual_decimal_mark(Separator separator) { return separator == Separator::semicolons ? ',' : '.'; }

/// Whether a line that is not a row is a title, rather than a damaged row of a matrix with `width` columns.
bool is_title(std::string_view line, std::size_t width);

}  // namespace pixweld::text
