#include "codecs/text/rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "codecs/text/dialects.hpp"
#include "core/float_environment.hpp"
#include "core/text.hpp"
#include "pixweld/error.hpp"

namespace pixweld::text {
namespace {

/// A file with more lines than this before its first row is prose, or some other format.
constexpr std::size_t max_title_lines = 100;

std::string at_line(std::int64_t line, std::string_view problem) {
    return fmt::format("line {}: {}", line, problem);
}

}  // namespace

template <class Number>
bool RowParser<Number>::next() {
    const DefaultFloatEnvironment environment;
    if (width_ == 0) {
        find_first_row();
    } else if (next_line()) {
        std::string problem = parse_line();
        if (problem.empty()) problem = check_shape();
        if (!problem.empty()) throw FileError(at_line(line(), problem));
    } else {
        if (dialect_.decimal_mark != 0 && !mark_is_certain_) throw FileError(mark_ambiguity_);
        check_empty_cells();
        return false;
    }
    last_is_empty_ = last_is_empty_ && trailing_empty_ > 0;
    counts_rows_ = counts_rows_ && cells_.front() == std::to_string(height_);
    ++height_;
    if (annotations_ != nullptr)
        annotations_->add_row(width_, dialect_.separator.value_or(separator_),
                              labelled_ ? std::optional(label_) : std::nullopt, comment_, line());
    check_decimal_marks();
    update_column_ambiguity();
    report_spaced_thousands();
    return true;
}

template <class Number>
bool RowParser<Number>::next_line() {
    while (const std::optional<std::string_view> whole = lines_.next()) {
        text_ = without_comment(*whole);
        comment_ = whole->substr(text_.size());
        if (const std::string refusal = refusal_in_comment(*whole, width_ > 0); !refusal.empty())
            throw FileError(at_line(line(), refusal));
        if (text_.find_first_not_of(" \t,;\"") != std::string_view::npos) return true;
        if (!comment_.empty()) {
            if (annotations_ != nullptr) annotations_->add_comment(comment_);
        } else if (text_.find_first_not_of(' ') != std::string_view::npos && empty_line_ == 0) {
            empty_line_ = line();
        }
    }
    return false;
}

template <class Number>
void RowParser<Number>::find_first_row() {
    struct Title {
        std::string text;
        std::string problem;  ///< The error if it is read as a row. Empty if it is surely a heading.
    };
    std::vector<Title> titles;
    while (width_ == 0 && titles.size() <= max_title_lines && next_line()) {
        separator_ = separator_of(text_);
        const std::string_view heading = titles.empty() ? std::string_view() : titles.back().text;
        // Spaces in a label or a name would hide that commas or tabs separate the cells.
        for (const Separator other : {Separator::commas, Separator::tabs}) {
            if (separator_ == Separator::blanks && starts_with_label(heading, text_, other))
                separator_ = other;
        }
        labelled_ = starts_with_label(heading, text_, separator_);
        const std::string problem = parse_line();
        if (problem.empty() && !is_numbered_heading()) {
            width_ = row_.size();
            if (labelled_) titles.back().problem.clear();
            break;
        }
        if (const std::string refusal = refusal_in_title(text_); !refusal.empty())
            throw FileError(at_line(line(), refusal));
        titles.push_back({std::string(text_), problem.empty() ? "" : at_line(line(), problem)});
        if (annotations_ != nullptr) annotations_->add_title(std::string(text_).append(comment_), line());
        empty_line_ = 0;  // A line of empty cells above a title is not a row.
    }
    bool headed = false;  // The line after a heading is a row, however it looks.
    for (const Title& title : titles) {
        if (headed && !title.problem.empty()) throw FileError(title.problem);
        headed = title.problem.empty();
        if (headed || is_title(title.text, width_)) continue;
        throw FileError(title.problem + (width_ > 0 ? "; if this line is a title, start it with #" : ""));
    }
    if (width_ == 0) {
        throw FileError(!titles.empty() ? titles.front().problem
                        : line() == 1   ? "the file is empty"
                                        : "there are no numbers in it, only blank lines and comments");
    }
    check_first_row(titles.empty() ? "" : titles.back().text);
    find_dialect();
    first_line_ = line();
    first_leading_empty_ = leading_empty_;
    last_is_empty_ = is_delimited(text_, separator_);
    first_is_empty_ = last_is_empty_ && leading_empty_ > (labelled_ ? 1 : 0);
}

template <class Number>
void RowParser<Number>::find_dialect() {
    if (cells_.size() < 2) return;
    const std::size_t first = text_.find_first_not_of(" \t");
    const std::string_view inner = text_.substr(first, text_.find_last_not_of(" \t") + 1 - first);
    dialect_.separator =
        separator_ == Separator::blanks && has_substring(inner, "\t") ? Separator::tabs : separator_;
    dialect_.is_spaced =
        (separator_ == Separator::commas || separator_ == Separator::semicolons) &&
        has_substring(inner.substr(inner.rfind('"') + 1), std::string{static_cast<char>(separator_), ' '});
}

/// The next line that is not blank or a comment, or else nothing.
template <class Number>
std::string RowParser<Number>::following_line() const {
    LineReader ahead = lines_;
    while (const std::optional<std::string_view> whole = ahead.next()) {
        const std::string_view text = without_comment(*whole);
        if (text.find_first_not_of(" \t") != std::string_view::npos) return std::string(text);
    }
    return "";
}

/// With an index, pandas heads the columns with an empty cell and 0, 1, 2. Only the next line can tell that
/// from a row.
template <class Number>
bool RowParser<Number>::is_numbered_heading() const {
    return !labelled_ && leading_empty_ == 1 && count_from_zero(std::span(cells_).subspan(1)) &&
           starts_with_label(text_, following_line(), separator_);
}

/// `title` is the last title above the row, or empty.
template <class Number>
void RowParser<Number>::check_first_row(std::string_view title) {
    std::vector<std::string_view> names;
    split(title, separator_, names);
    const bool is_heading = names.size() >= cells_.size() && names.size() <= cells_.size() + trailing_empty_;
    if (!is_heading) {
        if (cells_.front() != "0") return;
        counts_columns_ = count_from_zero(cells_);
        const std::string_view ambiguity = numbering_ambiguity(text_, following_line(), separator_);
        if (!ambiguity.empty()) throw FileError(at_line(line(), ambiguity));
        return;
    }
    for (std::size_t n = labelled_ ? 1 : 0; n < names.size(); ++n) {
        if (names[n] == "Unnamed: 0")
            throw FileError(
                at_line(line(), "an index was saved as a column: save with header=False, index=False"));
        if (!names[n].empty() && (n < leading_empty_ || n >= cells_.size()) &&
            is_delimited(text_, separator_))
            throw FileError(
                at_line(line(), fmt::format("cell {} is empty: give it a number, or nan", n + 1)));
    }
}

/// Spreadsheets pad a table with empty cells, and pandas writes NaN as one.
template <class Number>
void RowParser<Number>::check_empty_cells() {
    constexpr std::string_view advice = "write nan for missing values (pandas: na_rep='nan')";
    if (first_is_empty_ && last_is_empty_) {
        throw FileError(at_line(
            first_line_,
            fmt::format(
                "the first and the last column are empty, which is ambiguous: {}, or else remove them",
                advice)));
    }
    if (empty_line_ > 0)
        findings_.lose(at_line(
            empty_line_, fmt::format("rows of empty cells, such as this one, are left out: {}", advice)));
    if (first_is_empty_ || last_is_empty_)
        findings_.lose(fmt::format("its {} column is empty, and is left out: {}",
                                   first_is_empty_ ? "first" : "last", advice));
}

template <class Number>
std::string RowParser<Number>::parse_line() {
    trailing_empty_ = split(text_, separator_, cells_);
    if (!comment_.empty()) trailing_empty_ = 0;
    if (labelled_ && !cells_.empty()) label_ = std::exchange(cells_.front(), {});
    leading_empty_ = 0;
    while (leading_empty_ < cells_.size() && cells_[leading_empty_].empty()) ++leading_empty_;
    row_.resize(cells_.size() - leading_empty_);
    for (std::size_t n = leading_empty_; n < cells_.size(); ++n) {
        if (cells_[n].empty()) return fmt::format("cell {} is empty: give it a number, or nan", n + 1);
        const std::errc problem = parse_number(cells_[n], row_[n - leading_empty_]);
        if (problem == std::errc()) continue;
        const std::string_view cell = cells_[n].substr(0, 40);
        if (problem != std::errc::invalid_argument)
            return fmt::format("'{}' is beyond the range of float{}", cell, 8 * sizeof(Number));
        return fmt::format("'{}' is not a number like 2, -0.5 or 1e-3{}", cell, advice_on(cell));
    }
    return {};
}

template <class Number>
std::string RowParser<Number>::check_shape() const {
    if (row_.size() != width_ && cells_.size() != first_leading_empty_ + width_) {
        return fmt::format("a row of {} after a row of {} on line {}: all must be equally long{}",
                           row_.size(), width_, first_line_,
                           separator_ == Separator::blanks ? "" : ", with nan for an empty cell");
    }
    if (leading_empty_ == first_leading_empty_) return {};
    return fmt::format(
        "its numbers start in cell {}, but those of line {} in cell {}: write nan for an empty cell, and "
        "save a table with header=False, index=False",
        leading_empty_ + 1, first_line_, first_leading_empty_ + 1);
}

template <class Number>
void RowParser<Number>::check_decimal_marks() {
    if (mark_is_certain_ && !has_substring(text_, dialect_.decimal_mark == '.' ? "," : ".")) return;
    for (const std::string_view cell : cells_) {
        const std::size_t at = std::min(cell.find('.'), cell.find(','));
        if (at == std::string_view::npos) continue;
        const auto ambiguous = [&](std::string_view reason) {
            return at_line(line(), fmt::format("'{:.40}' is ambiguous: {}", cell, reason));
        };
        if (dialect_.decimal_mark != 0 && cell[at] != dialect_.decimal_mark)
            throw FileError(
                ambiguous("the file has both points and commas in its numbers; keep only points"));
        if (cell[at] == ',' && width_ == 1 && separator_ == Separator::blanks && !has_substring(text_, "\""))
            throw FileError(ambiguous("in a single column, write a decimal point; else the rows are ragged"));
        if (dialect_.decimal_mark == 0)
            mark_ambiguity_ = ambiguous("remove a thousands separator, or write a fourth decimal");
        dialect_.decimal_mark = cell[at];
        mark_is_certain_ = mark_is_certain_ || dialect_.decimal_mark == usual_decimal_mark(separator_) ||
                           !may_group_thousands(cell, at);
    }
}

template <class Number>
void RowParser<Number>::update_column_ambiguity() {
    float number = 0;
    if (width_ != 2 || parse_number(text_, number) != std::errc()) {
        column_ambiguity_.clear();
    } else if (line() == first_line_) {
        column_ambiguity_ =
            at_line(line(), fmt::format("'{:.40}' is ambiguous: it reads as two numbers; write a "
                                        "decimal point for one, or a space after the comma for two",
                                        text_));
    }
}

template <class Number>
void RowParser<Number>::report_spaced_thousands() {
    if (spaces_reported_ || separator_ != Separator::blanks) return;
    const std::string_view cell = spaced_thousands(text_);
    if (cell.empty()) return;
    spaces_reported_ = true;
    findings_.lose(at_line(line(), fmt::format("'{:.40}' is ambiguous: it reads as several numbers; if "
                                               "the space groups thousands, save without it",
                                               cell)));
}

template class RowParser<float>;
template class RowParser<double>;

}  // namespace pixweld::text
