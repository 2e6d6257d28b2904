// What a text matrix holds besides its numbers: comments, titles, the names of its columns and rows, and its
// dialect.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "codecs/text/cells.hpp"

namespace pixweld::text {

class LongCells;

/// How a file spells its rows.
struct Dialect {
    std::optional<Separator> separator;  ///< A single column shows none.
    bool is_spaced = false;              ///< A space follows each comma or semicolon.
    char decimal_mark = 0;               ///< 0 if no number has one.

    /// The text between two cells. The separator must be set.
    std::string gap() const {
        return static_cast<char>(separator.value()) + std::string(is_spaced ? " " : "");
    }
};

/// The text is in UTF-8 if the file had a byte-order mark, and otherwise in the file's own bytes.
struct Notes {
    struct Line {
        std::string text;
        bool is_title = false;  ///< Otherwise it is a comment, and has its # or %.
    };

    struct Comment {
        std::int64_t row = 0;   ///< The row that it stands before. After the last, this is the height.
        bool ends_row = false;  ///< It stands at the end of `row` instead.
        std::string text;
    };

    /// A title or a comment that has a cell for each column.
    struct Heading {
        std::vector<std::string> names;
        std::string comment_mark;           ///< Such as "# ". Empty for a title.
        std::optional<std::string> corner;  ///< The cell above the labels of the rows.
        bool is_quoted = false;
        bool may_be_prose = false;  ///< Only spaces separate its cells.
    };

    std::vector<Line> preamble;  ///< The lines above the heading.
    std::optional<Heading> heading;
    std::vector<std::string> labels;  ///< One for each row, or none.
    std::vector<Comment> comments;    ///< In the order of the file.

    std::int64_t title_line = 0;  ///< Where the first title and the first label are in the file, or 0.
    std::int64_t label_line = 0;
    bool has_byte_order_mark = false;
    bool names_separator = false;  ///< It starts with Excel's hint, such as "sep=;".

    /// A writer chooses whatever this leaves open.
    Dialect dialect;

    /// Whether a writer leaves titles and the heading bare. Otherwise it makes comments of them, so that
    /// programs that expect only numbers can read the file.
    bool keeps_form = false;

    std::shared_ptr<LongCells> long_cells;  ///< Set if samples may stand for such cells.
};

/// Collects the notes while the rows are read.
class NoteTaker {
public:
    /// `line` is the whole line, and `number` counts from 1.
    void add_title(std::string_view line, std::int64_t number);

    /// For a comment that has a line to itself.
    void add_comment(std::string_view comment);

    /// `label` is unset if rows have none, and `comment` may be empty.
    void add_row(std::size_t width, Separator separator, std::optional<std::string_view> label,
                 std::string_view comment, std::int64_t number);

    /// Unset if there were too many notes to hold, or a name or a label cannot be written again.
    std::optional<Notes> finish();

private:
    bool has_room_for(std::string_view text);
    void find_heading(std::size_t width, Separator separator, bool labelled);

    Notes notes_;
    std::int64_t rows_ = 0;
    std::size_t bytes_ = 0;
};

/// Ends `line`, and gives it one more # if it would otherwise pass for the mark of another format.
std::string note_line(std::string_view line, bool after_rows);

/// The lines above the first row, for a matrix of this `width`. `dialect` has a separator.
std::string preamble_text(const Notes& notes, std::size_t width, const Dialect& dialect);

/// `text` as a cell, in quotes if it needs them or `is_quoted`.
std::string cell_text(std::string_view text, Separator separator, bool is_quoted);

}  // namespace pixweld::text
