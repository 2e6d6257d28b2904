#include "runtime/kernel_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "codecs/text/rows.hpp"
#include "pixweld/error.hpp"

namespace pixweld {
namespace {

/// This allows about 250 bytes for each number of the largest kernel.
constexpr std::uint64_t max_file_bytes = 16 << 20;

/// Kernels are square, or odd on both sides. Any other shape suggests that a header or an empty line was
/// misread.
void check_unusual_shape(const text::RowParser<double>& rows, std::size_t width, std::size_t height) {
    if (width == height || (width % 2 == 1 && height % 2 == 1)) return;
    if (rows.counts_columns())
        throw FileError(
            "the first row is ambiguous: it counts from 0, as pandas heads its columns. Save with "
            "header=False, index=False; if the row is data, write its first number as +0");
    if (rows.has_empty_column() || rows.empty_line() > 0)
        throw FileError(
            fmt::format("a {} of empty cells is ambiguous: it may be padding or missing weights, so remove "
                        "it or give it numbers",
                        rows.has_empty_column() ? "column" : "row"));
}

Literal read_matrix(const platform::File& file, std::size_t position) {
    const std::string limit = fmt::format("a kernel is at most {0}x{0}", max_kernel_side);
    if (file.size() > max_file_bytes)
        throw FileError(fmt::format("it has {} MiB, but {}", file.size() >> 20, limit));

    Literal matrix{.kind = Literal::Kind::list, .position = position};
    text::RowParser<double> rows(file);
    std::int64_t matrix_line = 0;
    while (rows.next()) {
        const auto refuse = [&](const std::string& problem) {
            throw FileError(fmt::format("line {}: {}", rows.line(), problem));
        };
        // Skipping an empty row inside the matrix would move the kernel's centre.
        if (!matrix.items.empty() && rows.empty_line() > matrix_line)
            throw FileError(
                fmt::format("line {}: the cells are empty: give them numbers", rows.empty_line()));
        if (matrix.items.empty()) matrix_line = rows.line();
        if (rows.row().size() > max_kernel_side)
            refuse(fmt::format("a row of {}, but {}", rows.row().size(), limit));
        if (matrix.items.size() == max_kernel_side) refuse("one row too many: " + limit);
        Literal& row = matrix.items.emplace_back(Literal{.kind = Literal::Kind::list, .position = position});
        for (const double number : rows.row()) {
            if (!std::isfinite(number)) refuse(fmt::format("a weight must be finite, not {}", number));
            if (std::abs(number) > std::numeric_limits<float>::max())
                refuse(
                    fmt::format("'{:.40}' is beyond the range of float32", rows.cells()[row.items.size()]));
            row.items.push_back({.number = number, .position = position});
        }
    }
    // A column of row numbers beside a square kernel would move its centre.
    if (rows.counts_rows() && matrix.items.front().items.size() == matrix.items.size() + 1)
        throw FileError(
            "the first column is ambiguous: it counts from 0, as the index of pandas does. Save with "
            "header=False, index=False; if the column is data, write its first number as +0");
    check_unusual_shape(rows, matrix.items.front().items.size(), matrix.items.size());
    // The reader may doubt whether it split the columns correctly. For an image that is a warning, but a
    // kernel has no way to warn. So it is an error where the result looks wrong: a first column that is all
    // zeros, or has a -0.
    const auto starts_with_zero = [](const Literal& row) { return row.items[0].number == 0; };
    const auto starts_with_minus_zero = [&](const Literal& row) {
        return starts_with_zero(row) && std::signbit(row.items[0].number);
    };
    if (!rows.column_ambiguity().empty() && (std::ranges::all_of(matrix.items, starts_with_zero) ||
                                             std::ranges::any_of(matrix.items, starts_with_minus_zero)))
        throw FileError(rows.column_ambiguity());
    return matrix;
}

}  // namespace

Literal read_kernel(const StepDefinition& step, const Literal& name) {
    if (name.text.find('\0') != std::string::npos)
        throw ParseError{name.position, fmt::format("{}: a file's name cannot have a zero byte", step.name)};
    try {
        Literal matrix = read_matrix(platform::File(name.text), name.position);
        std::error_code ignored;
        matrix.text = std::filesystem::absolute(name.text, ignored).string();
        return matrix;
    } catch (const FileError& error) {
        throw ParseError{name.position,
                         fmt::format("{}: kernel file '{}': {}", step.name, name.text, error.what())};
    }
}

std::vector<std::filesystem::path> kernel_files(std::span<const Step> steps) {
    std::vector<std::filesystem::path> files;
    for (const Step& step : steps) {
        for (const Literal& argument : step.arguments) {
            if (argument.kind == Literal::Kind::list && !argument.text.empty())
                files.emplace_back(argument.text);
        }
    }
    return files;
}

}  // namespace pixweld
