// Recognises the output of particular programs (Octave, R, pandas, ImageJ, GIS tools) that would otherwise be
// misread as a plain matrix, or as part of one, and words the advice for each.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "codecs/text/cells.hpp"

namespace pixweld::text {

/// If this comment shows that the numbers after it are not the image's rows, the error message. Otherwise
/// empty.
std::string refusal_in_comment(std::string_view comment, bool after_rows);

/// If this line above the numbers shows that the file is not a plain matrix, the error message. Otherwise
/// empty.
std::string refusal_in_title(std::string_view title);

/// Advice to append to the error about a cell that is not a number, with its leading punctuation. Often
/// empty.
std::string_view advice_on(std::string_view cell);

/// Whether the cells are 0, 1, 2 and so on, as pandas heads unnamed columns.
bool count_from_zero(std::span<const std::string_view> cells);

/// Whether `row` starts with a label, as in a table from R, pandas or ImageJ. Their `heading` then names
/// every column but that one.
bool starts_with_label(std::string_view heading, std::string_view row, Separator separator);

/// An error message if the `first` and `second` line of numbers could also be a table whose columns or rows
/// pandas has numbered. Otherwise empty. A plus sign before the first 0 marks it as data.
std::string_view numbering_ambiguity(std::string_view first, std::string_view second, Separator separator);

/// The first cell of a tab-separated line whose space may be a thousands separator, such as "1 234". Empty if
/// there is none.
std::string_view spaced_thousands(std::string_view line);

}  // namespace pixweld::text
