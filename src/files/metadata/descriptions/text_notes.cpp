// Carries the comments, titles and labels of a text matrix into a text output, keeping each with its row or
// column.
#include <fmt/format.h>

#include "codecs/text/notes.hpp"
#include "core/text.hpp"
#include "files/metadata/descriptions/rules.hpp"

namespace pixweld::descriptions {
namespace {

using text::Notes;

/// Whether each column (axis 0) or row (axis 1) of the result corresponds to exactly one of the input.
bool keeps_lines(const PixelTransform& transform, std::size_t axis) {
    const double origin = transform.axes.at(axis).origin;
    return !transform.is_transposed() && span_of_pixel(transform, axis) == 1 && origin == std::floor(origin);
}

/// If `names` are just consecutive numbers from 0 or from 1, returns the first number.
std::optional<std::int64_t> start_of_counting(const std::vector<std::string>& names) {
    const std::int64_t start = !names.empty() && names.front() == "1" ? 1 : 0;
    for (std::size_t n = 0; n < names.size(); ++n) {
        if (names[n] != std::to_string(start + n)) return std::nullopt;
    }
    return start;
}

/// Gives each column or row of the result its name from the input, or a number if that is not possible.
/// Returns false if names are lost.
bool update_names(std::vector<std::string>& names, const PixelTransform& transform, std::size_t axis) {
    const std::int64_t count = axis == 0 ? transform.output.width : transform.output.height;
    const std::optional start = start_of_counting(names);
    const bool keeps_names = !start && keeps_lines(transform, axis);
    std::vector<std::string> result;
    for (std::int64_t n = 0; n < count; ++n) {
        const double source = transform.axes.at(axis).to_input(static_cast<double>(n) + 0.5);
        result.push_back(keeps_names ? names.at(static_cast<std::size_t>(source))
                                     : std::to_string(start.value_or(0) + n));
    }
    names = std::move(result);
    return keeps_names || start;
}

void report_labels(const Notes& notes, Findings& findings) {
    const bool are_numbers = std::ranges::all_of(
        notes.labels, [](const std::string& label) { return std::ranges::all_of(label, is_digit); });
    findings.lose(fmt::format("line {}: the first column, which {} the rows, is left out", notes.label_line,
                              are_numbers ? "numbers" : "labels"));
}

void update_labels(Notes& notes, const PageChange& change) {
    if (notes.labels.empty()) return;
    if (notes.keeps_form) {
        if (!update_names(notes.labels, change.transform, 1))
            change.findings.drop("labels of rows", Cause::outdated);
        return;
    }
    if (!start_of_counting(notes.labels)) report_labels(notes, change.findings);
    notes.labels.clear();
}

/// A reader recognises row labels by the heading above them, so the heading is kept as long as there are
/// labels.
void update_heading(Notes& notes, const PageChange& change) {
    if (!notes.heading) return;
    const PixelTransform& transform = change.transform;
    const bool keeps_columns =
        transform.axes[0] == PixelTransform::Axis{0} && transform.input.width == transform.output.width;
    const bool only_counts = notes.heading->comment_mark.empty() && start_of_counting(notes.heading->names);
    const bool is_true =
        keeps_columns || (!notes.heading->may_be_prose && update_names(notes.heading->names, transform, 0));
    if (!is_true)
        change.findings.drop(
            notes.heading->may_be_prose ? "heading (it may name the columns)" : "names of columns",
            Cause::outdated);
    if (notes.labels.empty() && (!is_true || only_counts)) notes.heading.reset();
}

void update_preamble(Notes& notes, const PageChange& change) {
    const Size size = change.output.size();
    std::vector<Notes::Line> kept;
    for (Notes::Line& line : notes.preamble) {
        // Octave reads as many rows and columns as these comments state.
        if (line.text == fmt::format("# rows: {}", change.input.height)) {
            line.text = fmt::format("# rows: {}", size.height);
        } else if (line.text == fmt::format("# columns: {}", change.input.width)) {
            line.text = fmt::format("# columns: {}", size.width);
        } else if (states_old_geometry(line.text, change.transform)) {
            change.findings.drop("comment or title that states the old size or scale", Cause::outdated);
            continue;
        }
        kept.push_back(std::move(line));
    }
    notes.preamble = std::move(kept);
}

/// Comments above or below all rows stay there. Any other comment moves with its row, and is dropped if the
/// row is cropped away.
void update_comments(Notes& notes, const PageChange& change) {
    const PixelTransform& transform = change.transform;
    std::vector<Notes::Comment> kept;
    for (Notes::Comment& comment : notes.comments) {
        if (comment.ends_row || (comment.row > 0 && comment.row < transform.input.height)) {
            if (!keeps_lines(transform, 1)) {
                change.findings.drop("comments on single rows", Cause::outdated);
                continue;
            }
            const double row = transform.axes[1].to_result(static_cast<double>(comment.row) + 0.5);
            if (row < 0 || row > static_cast<double>(transform.output.height)) continue;
            comment.row = static_cast<std::int64_t>(row);
        } else if (states_old_geometry(comment.text, transform)) {
            change.findings.drop("comment or title that states the old size or scale", Cause::outdated);
            continue;
        } else if (comment.row > 0) {
            comment.row = transform.output.height;
        }
        kept.push_back(std::move(comment));
    }
    std::ranges::stable_sort(
        kept, {}, [](const Notes::Comment& comment) { return std::pair(comment.row, comment.ends_row); });
    notes.comments = std::move(kept);
}

void update_dialect(Notes& notes, const FileContext& context) {
    if (!context.replaces_input) {
        notes.dialect = {};
    } else if (!notes.dialect.separator && lower_case(context.input.extension().native()) == ".tsv") {
        notes.dialect.separator = text::Separator::tabs;
    }
}

void report_left_out(const Notes& notes, Findings& findings) {
    if (notes.title_line > 0)
        findings.lose(fmt::format("line {}: the title that starts here is left out", notes.title_line));
    if (notes.label_line > 0) report_labels(notes, findings);
    const bool has_comments = !notes.comments.empty() ||
                              (notes.heading && !notes.heading->comment_mark.empty()) ||
                              !std::ranges::all_of(notes.preamble, &Notes::Line::is_title);
    if (has_comments) findings.lose("its comments are left out, as only a text output keeps them");
}

}  // namespace

void update_notes(Page& output, const PageChange& change, const Destination& destination) {
    if (destination.container != Container::text && destination.container != Container::csv) {
        report_left_out(*output.notes, change.findings);
        output.notes.reset();
        return;
    }
    Notes notes = *output.notes;
    notes.keeps_form = destination.context.replaces_input;
    update_dialect(notes, destination.context);
    update_labels(notes, change);
    update_heading(notes, change);
    update_preamble(notes, change);
    update_comments(notes, change);
    output.notes = std::make_shared<const Notes>(std::move(notes));
}

}  // namespace pixweld::descriptions
