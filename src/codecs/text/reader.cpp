// The Reader of text matrices.
#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <limits>

#include "codecs/raster.hpp"
#include "codecs/text/long_cells.hpp"
#include "codecs/text/rows.hpp"
#include "codecs/text/text.hpp"
#include "core/float_environment.hpp"
#include "pixweld/error.hpp"

namespace pixweld::text {
namespace {

/// Parses the whole file, to find its size, its annotations and the cells that float32 would change.
Contents scan_matrix(const platform::File& file, Float32Losses& losses) {
    const DefaultFloatEnvironment environment;
    AnnotationCollector collector;
    RowParser<double> rows(file, &collector);
    Page page;
    for (; rows.next(); ++page.height) {
        page.width = std::ssize(rows.row());
        for (std::size_t n = 0; n < rows.row().size(); ++n)
            losses.check(rows.cells()[n], rows.row()[n], rows.line());
    }
    page.format.type = losses.need_doubles() ? SampleType::f64 : SampleType::f32;

    const char* const separator = rows.separator() == Separator::semicolons ? "semicolons"
                                  : rows.separator() == Separator::commas   ? "commas"
                                                                            : "blanks";
    const FileInfo info{.container = "text matrix",
                        .width = page.width,
                        .height = page.height,
                        .channels = 1,
                        .type = to_string(page.format.type),
                        .pages = 1,
                        .layout = fmt::format("separated by {}", separator),
                        .compression = "none"};
    Contents contents{info, {page}, rows.findings(), Container::text};
    if (!rows.column_ambiguity().empty()) contents.findings.lose(rows.column_ambiguity());
    if (rows.counts_rows() && rows.separator() != Separator::blanks)
        contents.findings.warn(
            "its first column counts from 0, and is read as data: if it is an index, save with index=False");
    std::optional annotations = collector.finish();
    if (!annotations) {
        contents.findings.drop("comments or labels, which have stray quotes or are over 64 MiB",
                               Cause::unsupported);
        annotations.emplace();
    }
    annotations->has_byte_order_mark = rows.has_byte_order_mark();
    annotations->dialect = rows.dialect();
    contents.pages.front().annotations = std::make_shared<const Annotations>(std::move(*annotations));
    return contents;
}

class TextReader final : public MatrixReader {
public:
    explicit TextReader(std::shared_ptr<const platform::File> file)
        : file_(std::move(file)),
          contents_(scan_matrix(*file_, losses_)),
          mode_(losses_.need_doubles() ? ReadMode::doubles : ReadMode::floats) {}

    TextReader(std::shared_ptr<const platform::File> file, Contents contents, ReadMode mode)
        : file_(std::move(file)), contents_(std::move(contents)), mode_(mode) {}

    const Contents& contents() const override { return contents_; }
    const Float32Losses& float32_losses() const override { return losses_; }
    Findings decoding_findings() const override { return decoding_findings_; }

    void choose(ReadMode mode) override {
        mode_ = mode;
        Page& page = contents_.pages.front();
        page.format.type = mode == ReadMode::floats ? SampleType::f32 : SampleType::f64;
        if (mode != ReadMode::every_digit) return;
        const auto annotations = std::make_shared<Annotations>(*page.annotations);
        annotations->long_cells = std::make_shared<LongCells>();
        page.annotations = annotations;
    }

    std::unique_ptr<Reader> reopen() const override {
        return std::make_unique<TextReader>(file_, contents_, mode_);
    }

    void read(std::size_t /*page*/, std::int64_t first_row, std::int64_t rows, std::byte* pixels) override {
        const DefaultFloatEnvironment environment;
        const std::size_t row_size = contents_.pages.front().row_size();
        for (std::int64_t y = first_row; y < first_row + rows; ++y, pixels += row_size) {
            // Floats are parsed directly, as going through a double would round twice.
            if (mode_ == ReadMode::floats) {
                std::memcpy(pixels, move_to(floats_, y).row().data(), row_size);
                continue;
            }
            const RowParser<double>& line = move_to(doubles_, y);
            for (std::size_t n = 0; n < line.row().size(); ++n)
                raster::store(pixels + n * sizeof(double), sample_of(line.cells()[n], line.row()[n]));
        }
    }

private:
    /// Advances the parser `rows` to `row`, creating it on first use.
    template <class Number>
    const RowParser<Number>& move_to(std::optional<RowParser<Number>>& rows, std::int64_t row) {
        if (!rows) rows.emplace(*file_);
        for (; next_row_ <= row; ++next_row_) {
            if (!rows->next() || std::ssize(rows->row()) != contents_.pages.front().width)
                throw FileError("it changed while being read");
        }
        return *rows;
    }

    double sample_of(std::string_view cell, double number) {
        // A NaN in the text must not keep a payload, which would be mistaken for the position of a long cell.
        if (std::isnan(number)) return std::copysign(std::numeric_limits<double>::quiet_NaN(), number);
        const bool is_large = std::abs(number) >= double_whole_limit;
        if (mode_ == ReadMode::every_digit) {
            // The writer would give a large whole number an exponent, even where a double holds it.
            const bool is_long = (is_large && cell.size() > double_digits) || double_rounds(cell, number);
            return is_long ? contents_.pages.front().annotations->long_cells->add(cell) : number;
        }
        if ((is_large || mode_ == ReadMode::checked_doubles) && decoding_findings_.empty() &&
            double_rounds(cell, number)) {
            decoding_findings_.lose(
                fmt::format("{} is rounded to f64: only copying steps from text to text keep all its digits",
                            name_of_cell(cell, doubles_->line())));
        }
        return number;
    }

    const std::shared_ptr<const platform::File> file_;
    Float32Losses losses_;
    Contents contents_;
    ReadMode mode_;
    std::optional<RowParser<float>> floats_;
    std::optional<RowParser<double>> doubles_;
    std::int64_t next_row_ = 0;
    Findings decoding_findings_;
};

}  // namespace

std::unique_ptr<MatrixReader> open_reader(std::shared_ptr<const platform::File> file) {
    return std::make_unique<TextReader>(std::move(file));
}

}  // namespace pixweld::text
