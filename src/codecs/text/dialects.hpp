// What particular programs put in a text file that would otherwise pass for a matrix, or for part of one.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "codecs/text/cells.hpp"

namespace pixweld::text {

/// Why the numbers after this comment are not the rows of the image; empty if it says no such thing.
std::string refusal_in_comment(std::string_view comment, bool after_rows);

/// Why a file with this line above its numbers is no plain matrix; empty if the line says no such thing.
std::string refusal_in_title(std::string_view title);

/// What to do about a cell that is not a number, starting with its punctuation; often empty.
std::string_view advice_on(std::string_view cell);

/// Whether they are 0, 1, 2 and so on, as pandas names columns that have no names.
bool count_from_zero(std::span<const std::string_view> cells);

/// Whether `row` starts with a label, as in a table from R, pandas or ImageJ. Their `heading` then names
/// every column but that one.
bool starts_with_label(std::string_view heading, std::string_view row, Separator separator);

/// Why the `first` and `second` line of numbers could as well be a table whose columns or rows pandas has
/// numbered, and what to do about it. Empty if they could not. A plus sign before the first 0 settles it.
std::string_view numbering_doubt(std::string_view first, std::string_view second, Separator separator);

/// The first part such as "1 234" of a line with tabs, whose space may group thousands; or empty.
std::string_view spaced_thousands(std::string_view line);

}  // namespace pixweld::text
