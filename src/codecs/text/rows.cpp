#include "codecs/text/rows.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "codecs/text/habits.hpp"
#include "core/float_environment.hpp"
#include "core/text.hpp"
#include "pixweld/error.hpp"

namespace pixweld::text {
namespace {

/// More than this is prose, or some other format.
constexpr std::size_t max_title_lines = 100;

std::string at_line(std::int64_t line, std::string_view problem) {
    return fmt::format("line {}: {}", line, problem);
}

/// Whether the mark at `at` could as well group thousands, as in 1,234.
bool may_group_thousands(std::string_view cell, std::size_t at) {
    const std::size_t start = cell.starts_with('-') || cell.starts_with('+') ? 1 : 0;
    return at > start && at <= start + 3 && cell[start] != '0' && cell.size() == at + 4 &&
           std::ranges::all_of(cell.substr(at + 1), is_digit);
}

}  // namespace

template <class Number>
bool Rows<Number>::next() {
    const DefaultFloatEnvironment environment;
    if (width_ == 0) {
        find_first_row();
    } else if (next_line()) {
        std::string problem = parse_line();
        if (problem.empty()) problem = check_shape();
        if (!problem.empty()) throw FileError(at_line(line(), problem));
    } else {
        if (mark_ != 0 && !mark_is_certain_) throw FileError(mark_doubt_);
        return false;
    }
    check_marks();
    check_column();
    check_spaces();
    return true;
}

template <class Number>
bool Rows<Number>::next_line() {
    while (const std::optional<std::string_view> whole = lines_.next()) {
        text_ = without_comment(*whole);
        if (const std::string refusal = refusal_in_comment(*whole, width_ > 0); !refusal.empty())
            throw FileError(at_line(line(), refusal));
        if (text_.find_first_not_of(" \t,;\"") != std::string_view::npos) return true;
        // Some programs write a row of NaN this way.
        if (text_.find_first_not_of(' ') != std::string_view::npos && text_.size() == whole->size() &&
            empty_line_ == 0) {
            empty_line_ = line();
            warnings_.push_back(at_line(line(), "rows of empty cells, such as this one, are left out"));
        }
    }
    return false;
}

template <class Number>
void Rows<Number>::find_first_row() {
    struct Title {
        std::string text;
        std::string problem;  ///< If it is read as a row. Empty if it is surely a heading.
    };
    std::vector<Title> titles;
    while (width_ == 0 && titles.size() <= max_title_lines && next_line()) {
        separator_ = separator_of(text_);
        labelled_ = !titles.empty() && starts_with_label(titles.back().text, text_, separator_);
        if (const std::string problem = parse_line(); problem.empty() && !is_numbered_heading()) {
            width_ = row_.size();
        } else {
            if (titles.empty())
                warnings_.push_back(at_line(line(), "the title that starts here is left out"));
            titles.push_back({std::string(text_), problem.empty() ? "" : at_line(line(), problem)});
        }
    }
    bool headed = false;  // What follows a heading is a row, however it looks.
    for (const Title& title : titles) {
        if (headed) throw FileError(title.problem);
        headed = title.problem.empty();
        if (headed || is_title(title.text, width_)) continue;
        throw FileError(title.problem + (width_ > 0 ? "; if this line is a title, start it with #" : ""));
    }
    if (width_ == 0) {
        throw FileError(!titles.empty() ? titles.front().problem
                        : line() == 1   ? "the file is empty"
                                        : "there are no numbers in it, only blank lines and comments");
    }
    first_line_ = line();
    first_indent_ = indent_;
    if (labelled_)
        warnings_.push_back(at_line(line(), "the first column, which numbers the rows, is left out"));
}

/// pandas heads its columns 0, 1, 2. Only the next line can tell that from a row.
template <class Number>
bool Rows<Number>::is_numbered_heading() {
    if (labelled_ || indent_ > 1 || !count_from_zero(std::span(cells_).subspan(indent_))) return false;
    Lines ahead = lines_;
    const std::string_view next = without_comment(ahead.next().value_or(""));
    if (indent_ == 1) return starts_with_label(text_, next, separator_);
    if (row_.size() > 2 && separator_ == Separator::commas && mentions(next, ".")) {
        warnings_.push_back(at_line(
            line(),
            "0,1,2 is read as a row; if it heads the columns, start it with # or save with header=False"));
    }
    return false;
}

template <class Number>
std::string Rows<Number>::parse_line() {
    split(text_, separator_, cells_);
    if (labelled_ && !cells_.empty()) cells_.front() = {};
    indent_ = 0;
    while (indent_ < cells_.size() && cells_[indent_].empty()) ++indent_;
    row_.resize(cells_.size() - indent_);
    for (std::size_t n = indent_; n < cells_.size(); ++n) {
        if (cells_[n].empty()) return fmt::format("cell {} is empty: give it a number, or nan", n + 1);
        const std::errc problem = parse_number(cells_[n], row_[n - indent_]);
        if (problem == std::errc()) continue;
        const std::string_view cell = cells_[n].substr(0, 40);
        if (problem != std::errc::invalid_argument)
            return fmt::format("'{}' is beyond the range of float32", cell);
        return fmt::format("'{}' is not a number like 2, -0.5 or 1e-3{}", cell, advice_on(cell));
    }
    return {};
}

template <class Number>
std::string Rows<Number>::check_shape() const {
    if (row_.size() != width_) {
        return fmt::format("a row of {} after a row of {} on line {}: all must be equally long{}",
                           row_.size(), width_, first_line_,
                           separator_ == Separator::blanks ? "" : ", with nan for an empty cell");
    }
    if (indent_ == first_indent_) return {};
    return fmt::format("its numbers start in cell {}, but those of line {} in cell {}", indent_ + 1,
                       first_line_, first_indent_ + 1);
}

template <class Number>
void Rows<Number>::check_marks() {
    if (mark_is_certain_ && !mentions(text_, mark_ == '.' ? "," : ".")) return;
    for (const std::string_view cell : cells_) {
        const std::size_t at = std::min(cell.find('.'), cell.find(','));
        if (at == std::string_view::npos) continue;
        const auto ambiguous = [&](std::string_view reason) {
            return at_line(line(), fmt::format("'{:.40}' is ambiguous: {}", cell, reason));
        };
        if (mark_ != 0 && cell[at] != mark_)
            throw FileError(
                ambiguous("the file has both points and commas in its numbers; keep only points"));
        if (cell[at] == ',' && width_ == 1 && separator_ == Separator::blanks)
            throw FileError(ambiguous("in a single column, write a decimal point; else the rows are ragged"));
        if (mark_ == 0) mark_doubt_ = ambiguous("remove a thousands separator, or write a fourth decimal");
        mark_ = cell[at];
        // Programs that separate with semicolons do so because the comma is their decimal mark.
        const char usual = separator_ == Separator::semicolons ? ',' : '.';
        mark_is_certain_ = mark_is_certain_ || mark_ == usual || !may_group_thousands(cell, at);
    }
}

template <class Number>
void Rows<Number>::check_column() {
    float number = 0;
    if (width_ != 2 || parse_number(text_, number) != std::errc()) {
        column_doubt_.clear();
    } else if (line() == first_line_) {
        column_doubt_ =
            at_line(line(), fmt::format("'{:.40}' is ambiguous: it reads as two numbers; write a "
                                        "decimal point for one, or a space after the comma for two",
                                        text_));
    }
}

template <class Number>
void Rows<Number>::check_spaces() {
    if (spaces_doubted_ || separator_ != Separator::blanks) return;
    const std::string_view cell = spaced_thousands(text_);
    if (cell.empty()) return;
    spaces_doubted_ = true;
    warnings_.push_back(at_line(line(), fmt::format("'{:.40}' is ambiguous: it reads as several numbers; if "
                                                    "the space groups thousands, save without it",
                                                    cell)));
}

template class Rows<float>;
template class Rows<double>;

}  // namespace pixweld::text
