// What particular programs put in a text file that would otherwise pass for a matrix, or for part of one.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "codecs/text/cells.hpp"

namespace pixweld::text {

/// Why the numbers after this comment are not the rows of the image; empty if it says no such thing.
std::string refusal_in_comment(std::string_view comment, bool after_rows);

/// What to do about a cell that is not a number, starting with its punctuation; often empty.
std::string_view advice_on(std::string_view cell);

/// Whether they are 0, 1, 2 and so on, as pandas names columns that have no names.
bool count_from_zero(std::span<const std::string_view> cells);

/// Whether `row` starts with its number, as in a table from R, pandas or ImageJ. Their `heading` then names
/// every column but that one.
bool starts_with_label(std::string_view heading, std::string_view row, Separator separator);

/// The first part such as "1 234" of a line with tabs, whose space may group thousands; or empty.
std::string_view spaced_thousands(std::string_view line);

}  // namespace pixweld::text
