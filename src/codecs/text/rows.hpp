// Parses the rows of a text matrix, as people save them from MATLAB, NumPy or a spreadsheet.
//
// The first row determines the separator and the width. Anything that could be read in two ways is an error
// or a finding. The file must outlive the parser.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "codecs/findings.hpp"
#include "codecs/text/annotations.hpp"
#include "codecs/text/cells.hpp"
#include "codecs/text/lines.hpp"

namespace pixweld::text {

/// `Number` is float or double. Failures are FileErrors that start with the line number.
template <class Number>
class RowParser {
public:
    /// `annotations`, if given, receives everything that is not a number.
    explicit RowParser(const platform::File& file, AnnotationCollector* annotations = nullptr)
        : lines_(file), annotations_(annotations) {}

    /// Advances to the next row, and returns false at the end. A file without any row is an error, and some
    /// errors are thrown only at the end.
    bool next();

    const std::vector<Number>& row() const { return row_; }
    /// The text of each number of the row.
    std::span<const std::string_view> cells() const { return std::span(cells_).subspan(leading_empty_); }
    std::int64_t line() const { return lines_.number(); }
    Separator separator() const { return separator_; }
    const Dialect& dialect() const { return dialect_; }

    bool has_byte_order_mark() const { return lines_.has_byte_order_mark(); }

    /// Reports the ambiguous lines so far.
    const Findings& findings() const { return findings_; }

    /// Whether the first column has so far counted the rows from 0, as an index without a heading does.
    bool counts_rows() const { return counts_rows_ && height_ > 2 && width_ > 1; }

    /// Whether the first row counts the columns from 0, and has no heading above it.
    bool counts_columns() const { return counts_columns_ && height_ > 1; }

    /// Whether the first or the last column has so far been empty. Such a column is left out.
    bool has_empty_column() const { return first_is_empty_ || last_is_empty_; }

    /// The first line with nothing but empty cells, or 0.
    std::int64_t empty_line() const { return empty_line_; }

    /// The warning to give if every row so far looks like 0,25, which may be one number but is read as two.
    /// Otherwise empty.
    const std::string& column_ambiguity() const { return column_ambiguity_; }

private:
    /// Advances to the next line that has a non-empty cell. Returns false at the end of the file.
    bool next_line();
    /// Skips the titles and parses the first row, which fixes the separator and the width.
    void find_first_row();
    void find_dialect();
    bool is_numbered_heading() const;
    std::string following_line() const;
    void check_first_row(std::string_view title);
    void check_empty_cells();
    /// Splits the current line into cells and parses their numbers. Returns an error message, or "".
    std::string parse_line();
    /// Checks that the row has the first row's length and starts in the same cell. Returns an error message,
    /// or "".
    std::string check_shape() const;
    /// Determines the decimal mark, and throws if the row contradicts the earlier ones.
    void check_decimal_marks();
    void update_column_ambiguity();
    void report_spaced_thousands();

    LineReader lines_;
    AnnotationCollector* annotations_;
    std::string_view text_;  ///< The current line, without its comment.
    std::string_view comment_;
    std::string_view label_;
    std::vector<std::string_view> cells_;
    std::size_t leading_empty_ = 0;   ///< The number of empty cells before the numbers.
    std::size_t trailing_empty_ = 0;  ///< The number of empty cells after them.
    std::vector<Number> row_;

    Separator separator_ = Separator::blanks;
    std::int64_t first_line_ = 0;  ///< The line number of the first row.
    std::size_t first_leading_empty_ = 0;
    std::size_t width_ = 0;
    bool labelled_ = false;  ///< The first cell of each row is a label.
    bool spaces_reported_ = false;
    std::int64_t height_ = 0;
    bool counts_rows_ = true;
    bool counts_columns_ = false;
    bool first_is_empty_ = false;  ///< The first delimited column has been empty in every row so far.
    bool last_is_empty_ = false;

    Dialect dialect_;
    bool mark_is_certain_ = false;  ///< The decimal mark cannot be a thousands separator.
    std::string mark_ambiguity_;    ///< The error to throw if the decimal mark is still uncertain at the end.
    std::string column_ambiguity_;

    std::int64_t empty_line_ = 0;
    Findings findings_;
};

}  // namespace pixweld::text
