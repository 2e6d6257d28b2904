// The annotations of a text matrix, which are all that it holds besides its numbers: comments, titles, the
// names of its columns and rows, and its dialect. The reader collects them, and the writer prints them again.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "codecs/text/cells.hpp"

namespace pixweld::text {

class LongCells;

/// How a file separates its cells and writes its decimals.
struct Dialect {
    std::optional<Separator> separator;  ///< Unset for a single column.
    bool is_spaced = false;              ///< A space follows each comma or semicolon.
    char decimal_mark = 0;               ///< 0 if no number has one.

    /// The text between two cells. The separator must be set.
    std::string gap() const {
        return static_cast<char>(separator.value()) + std::string(is_spaced ? " " : "");
    }
};

/// The text is in UTF-8 if the file had a byte-order mark, and otherwise in the file's own bytes.
struct Annotations {
    struct Line {
        std::string text;
        bool is_title = false;  ///< Otherwise it is a comment, including its # or %.
    };

    struct Comment {
        std::int64_t row = 0;   ///< The row that it precedes, or the height if it follows the last row.
        bool ends_row = false;  ///< It is at the end of the line of `row` instead.
        std::string text;
    };

    /// A title or a comment that has a cell for each column.
    struct Heading {
        std::vector<std::string> names;
        std::string comment_mark;           ///< Such as "# ". Empty for a title.
        std::optional<std::string> corner;  ///< The cell above the labels of the rows.
        bool is_quoted = false;
        bool may_be_prose = false;  ///< Only spaces separate its cells, so it may be a sentence.
    };

    std::vector<Line> preamble;  ///< The lines above the heading.
    std::optional<Heading> heading;
    std::vector<std::string> labels;  ///< One for each row, or none.
    std::vector<Comment> comments;    ///< In the order of the file.

    std::int64_t title_line = 0;  ///< The line numbers of the first title and the first label, or 0.
    std::int64_t label_line = 0;
    bool has_byte_order_mark = false;
    bool names_separator = false;  ///< The file starts with Excel's hint, such as "sep=;".

    /// The writer chooses whatever this leaves unset.
    Dialect dialect;

    /// Whether the writer prints titles and the heading as they were. Otherwise it turns them into comments,
    /// so that programs that expect only numbers can read the file.
    bool keeps_original_form = false;

    std::shared_ptr<LongCells> long_cells;  ///< Set if samples may refer to cells that no double can hold.
};

/// Collects the annotations while the rows are parsed.
class AnnotationCollector {
public:
    /// `line` is the whole line, and `number` counts from 1.
    void add_title(std::string_view line, std::int64_t number);

    /// Adds a comment that has a line to itself.
    void add_comment(std::string_view comment);

    /// `label` is unset if rows have none, and `comment` may be empty.
    void add_row(std::size_t width, Separator separator, std::optional<std::string_view> label,
                 std::string_view comment, std::int64_t number);

    /// Unset if the annotations were too large to hold, or if a name or a label cannot be written again.
    std::optional<Annotations> finish();

private:
    /// Counts `text` towards the limit on the annotations' size. Returns false once that is exceeded.
    bool count_towards_limit(std::string_view text);
    void find_heading(std::size_t width, Separator separator, bool labelled);

    Annotations annotations_;
    std::int64_t rows_ = 0;
    std::size_t bytes_ = 0;
};

/// Adds a newline to `line`, and another # if it would otherwise look like the signature of an unsupported
/// format.
std::string annotation_line(std::string_view line, bool after_rows);

/// The lines above the first row, for a matrix of this `width`. `dialect` must have a separator.
std::string preamble_text(const Annotations& annotations, std::size_t width, const Dialect& dialect);

/// `text` as a cell, in quotes if it needs them or `is_quoted`.
std::string cell_text(std::string_view text, Separator separator, bool is_quoted);

}  // namespace pixweld::text
