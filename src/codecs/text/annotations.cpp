#include "codecs/text/annotations.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "codecs/text/dialects.hpp"
#include "core/text.hpp"

namespace pixweld::text {
namespace {

constexpr std::size_t max_annotation_bytes = 64 << 20;

/// Whether `line` is the hint that tells Excel the separator.
bool names_separator(std::string_view line) { return line.size() == 5 && line.starts_with("sep="); }

/// Inside a quoted cell, a quote that comes first or is not doubled would let the cell swallow its
/// neighbours.
bool has_stray_quote(std::string_view cell) {
    if (cell.starts_with('"')) return true;
    for (std::size_t at = cell.find('"'); at != std::string_view::npos; at = cell.find('"', at + 2)) {
        if (!cell.substr(at).starts_with("\"\"")) return true;
    }
    return false;
}

}  // namespace

bool AnnotationCollector::count_towards_limit(std::string_view text) {
    bytes_ += text.size() + sizeof(Annotations::Comment);
    return bytes_ <= max_annotation_bytes;
}

void AnnotationCollector::add_title(std::string_view line, std::int64_t number) {
    annotations_.names_separator = annotations_.names_separator || names_separator(line);
    if (names_separator(line) || !count_towards_limit(line)) return;
    if (annotations_.title_line == 0) annotations_.title_line = number;
    annotations_.preamble.push_back({std::string(line), /*is_title=*/true});
}

void AnnotationCollector::add_comment(std::string_view comment) {
    if (!count_towards_limit(comment)) return;
    if (rows_ == 0) {
        annotations_.preamble.push_back({std::string(comment)});
    } else {
        annotations_.comments.push_back({rows_, /*ends_row=*/false, std::string(comment)});
    }
}

void AnnotationCollector::add_row(std::size_t width, Separator separator,
                                  std::optional<std::string_view> label, std::string_view comment,
                                  std::int64_t number) {
    if (rows_ == 0) find_heading(width, separator, label.has_value());
    if (rows_ == 0 && label) annotations_.label_line = number;
    if (label && count_towards_limit(*label)) annotations_.labels.emplace_back(*label);
    if (!comment.empty() && count_towards_limit(comment))
        annotations_.comments.push_back({rows_, /*ends_row=*/true, std::string(comment)});
    ++rows_;
}

/// Only the last title can be the heading or, where there is no title, the last comment.
void AnnotationCollector::find_heading(std::size_t width, Separator separator, bool labelled) {
    std::vector<Annotations::Line>& lines = annotations_.preamble;
    if (lines.empty()) return;
    const auto last_title = std::find_if(lines.rbegin(), lines.rend(),
                                         [](const Annotations::Line& line) { return line.is_title; });
    const auto line = last_title == lines.rend() ? lines.end() - 1 : last_title.base() - 1;

    const std::string_view whole = line->text;
    const std::size_t mark = line->is_title ? 0 : std::min(whole.find_first_not_of("#% \t"), whole.size());
    const std::string_view text = line->is_title ? without_comment(whole) : whole.substr(mark);
    if (separator == Separator::tabs && !has_substring(text, "\t")) separator = Separator::blanks;
    std::vector<std::string_view> cells;
    split(text, separator, cells);
    // An empty corner above rows with tabs may be followed by names with only spaces between them.
    if (labelled && separator == Separator::tabs && cells.size() <= width && text.starts_with('\t'))
        split(text, Separator::blanks, cells);
    const bool has_corner = labelled && cells.size() == width + 1;
    if (!labelled) cells.erase(cells.begin(), std::ranges::find_if_not(cells, &std::string_view::empty));
    if (!has_corner && (cells.size() != width || (width < 2 && !labelled))) return;
    // Octave's "# columns: 2" has two words, but does not name two columns.
    if (!labelled && cells.front().ends_with(':')) return;

    Annotations::Heading& heading = annotations_.heading.emplace();
    heading.names.assign(cells.begin() + (has_corner ? 1 : 0), cells.end());
    heading.comment_mark = whole.substr(0, mark);
    if (has_corner) heading.corner = cells.front();
    heading.is_quoted = text.starts_with('"');
    heading.may_be_prose =
        !labelled && separator == Separator::blanks && text.find_first_of("\t\"") == std::string_view::npos;
    if (mark + text.size() < whole.size())
        annotations_.comments.push_back({0, /*ends_row=*/false, std::string(whole.substr(text.size()))});
    for (auto later = line + 1; later != lines.end(); ++later)
        annotations_.comments.push_back({0, /*ends_row=*/false, later->text});
    lines.erase(line, lines.end());
}

std::optional<Annotations> AnnotationCollector::finish() {
    const std::optional<Annotations::Heading>& heading = annotations_.heading;
    if (bytes_ > max_annotation_bytes || std::ranges::any_of(annotations_.labels, has_stray_quote) ||
        (heading && (std::ranges::any_of(heading->names, has_stray_quote) ||
                     has_stray_quote(heading->corner.value_or("")))))
        return std::nullopt;
    return std::move(annotations_);
}

std::string cell_text(std::string_view text, Separator separator, bool is_quoted) {
    const bool needs_quotes = text.find_first_of(",;\t\"") != std::string_view::npos ||
                              (separator == Separator::blanks && (text.empty() || has_substring(text, " ")));
    return is_quoted || needs_quotes ? fmt::format("\"{}\"", text) : std::string(text);
}

std::string annotation_line(std::string_view line, bool after_rows) {
    return fmt::format("{}{}\n", refusal_in_comment(line, after_rows).empty() ? "" : "# ", line);
}

std::string preamble_text(const Annotations& annotations, std::size_t width, const Dialect& dialect) {
    const Separator separator = dialect.separator.value();
    std::string text =
        annotations.keeps_original_form && annotations.has_byte_order_mark ? "\xef\xbb\xbf" : "";
    if (annotations.keeps_original_form && annotations.names_separator)
        text += fmt::format("sep={}\n", static_cast<char>(separator));
    // A title that would be read back as a damaged row needs a # in any case.
    const auto mark_for = [&](std::string_view title) {
        return annotations.keeps_original_form && is_title(without_comment(title), width) ? "" : "# ";
    };
    for (const Annotations::Line& line : annotations.preamble)
        text += annotation_line((line.is_title ? mark_for(line.text) : "") + line.text, /*after_rows=*/false);
    if (!annotations.heading) return text;

    const Annotations::Heading& heading = *annotations.heading;
    const bool labelled = !annotations.labels.empty();
    std::vector<std::string> cells = heading.names;
    if (labelled && heading.corner) cells.insert(cells.begin(), *heading.corner);
    for (std::string& cell : cells) {
        if (!heading.may_be_prose) cell = cell_text(cell, separator, heading.is_quoted);
    }
    const std::string line = fmt::format("{}", fmt::join(cells, heading.may_be_prose ? " " : dialect.gap()));
    const std::string mark = !heading.comment_mark.empty() ? heading.comment_mark
                             : labelled                    ? ""
                                                           : mark_for(line);
    // A name right after a # may look like a spreadsheet's error value.
    const bool needs_space =
        !mark.empty() && without_comment(mark + line).find_first_not_of(" \t") != std::string_view::npos;
    return text + annotation_line(mark + (needs_space ? " " : "") + line, /*after_rows=*/false);
}

}  // namespace pixweld::text
