// Carries the comments, titles and labels of a text matrix into a text output, keeping each with its row or
// column.
#include <fmt/format.h>

#include "codecs/text/annotations.hpp"
#include "core/text.hpp"
#include "files/metadata/descriptions/rules.hpp"

namespace pixweld::descriptions {
namespace {

using text::Annotations;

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

void report_labels(const Annotations& annotations, Findings& findings) {
    const bool are_numbers = std::ranges::all_of(
        annotations.labels, [](const std::string& label) { return std::ranges::all_of(label, is_digit); });
    findings.lose(fmt::format("line {}: the first column, which {} the rows, is left out",
                              annotations.label_line, are_numbers ? "numbers" : "labels"));
}

void update_labels(Annotations& annotations, const PageChange& change) {
    if (annotations.labels.empty()) return;
    if (annotations.keeps_original_form) {
        if (!update_names(annotations.labels, change.transform, 1))
            change.findings.drop("labels of rows", Cause::outdated);
        return;
    }
    if (!start_of_counting(annotations.labels)) report_labels(annotations, change.findings);
    annotations.labels.clear();
}

/// A reader recognises row labels by the heading above them, so the heading is kept as long as there are
/// labels.
void update_heading(Annotations& annotations, const PageChange& change) {
    if (!annotations.heading) return;
    const PixelTransform& transform = change.transform;
    const bool keeps_columns =
        transform.axes[0] == PixelTransform::Axis{0} && transform.input.width == transform.output.width;
    const bool only_counts =
        annotations.heading->comment_mark.empty() && start_of_counting(annotations.heading->names);
    const bool is_true = keeps_columns || (!annotations.heading->may_be_prose &&
                                           update_names(annotations.heading->names, transform, 0));
    if (!is_true)
        change.findings.drop(
            annotations.heading->may_be_prose ? "heading (it may name the columns)" : "names of columns",
            Cause::outdated);
    if (annotations.labels.empty() && (!is_true || only_counts)) annotations.heading.reset();
}

void update_preamble(Annotations& annotations, const PageChange& change) {
    const Size size = change.output.size();
    std::vector<Annotations::Line> kept;
    for (Annotations::Line& line : annotations.preamble) {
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
    annotations.preamble = std::move(kept);
}

/// Comments above or below all rows stay there. Any other comment moves with its row, and is dropped if the
/// row is cropped away.
void update_comments(Annotations& annotations, const PageChange& change) {
    const PixelTransform& transform = change.transform;
    std::vector<Annotations::Comment> kept;
    for (Annotations::Comment& comment : annotations.comments) {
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
    std::ranges::stable_sort(kept, {}, [](const Annotations::Comment& comment) {
        return std::pair(comment.row, comment.ends_row);
    });
    annotations.comments = std::move(kept);
}

/// Only a result that replaces its input keeps the input's separator and decimal mark.
void update_dialect(Annotations& annotations, const FileContext& context) {
    if (!context.replaces_input) {
        annotations.dialect = {};
    } else if (!annotations.dialect.separator && lower_case(context.input.extension().native()) == ".tsv") {
        annotations.dialect.separator = text::Separator::tabs;
    }
}

/// Reports the annotations that an output other than text loses.
void report_left_out(const Annotations& annotations, Findings& findings) {
    if (annotations.title_line > 0)
        findings.lose(fmt::format("line {}: the title that starts here is left out", annotations.title_line));
    if (annotations.label_line > 0) report_labels(annotations, findings);
    const bool has_comments = !annotations.comments.empty() ||
                              (annotations.heading && !annotations.heading->comment_mark.empty()) ||
                              !std::ranges::all_of(annotations.preamble, &Annotations::Line::is_title);
    if (has_comments) findings.lose("its comments are left out, as only a text output keeps them");
}

}  // namespace

void update_text_annotations(Page& output, const PageChange& change, const Destination& destination) {
    if (destination.container != Container::text && destination.container != Container::csv) {
        report_left_out(*output.annotations, change.findings);
        output.annotations.reset();
        return;
    }
    Annotations annotations = *output.annotations;
    annotations.keeps_original_form = destination.context.replaces_input;
    update_dialect(annotations, destination.context);
    update_labels(annotations, change);
    update_heading(annotations, change);
    update_preamble(annotations, change);
    update_comments(annotations, change);
    output.annotations = std::make_shared<const Annotations>(std::move(annotations));
}

}  // namespace pixweld::descriptions
