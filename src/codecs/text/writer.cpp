// The Writer of text matrices.
#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "codecs/raster.hpp"
#include "codecs/text/annotations.hpp"
#include "codecs/text/dialects.hpp"
#include "codecs/text/long_cells.hpp"
#include "codecs/text/text.hpp"
#include "core/float_environment.hpp"
#include "core/text.hpp"
#include "pixweld/device/lane.hpp"
#include "pixweld/error.hpp"

namespace pixweld::text {
namespace {

constexpr std::size_t flush_bytes = 256 << 10;

template <class Number>
void append(fmt::memory_buffer& text, Number number) {
    // Not every program reads "-nan".
    if (std::isnan(number)) return text.append(std::string_view("nan"));
    fmt::format_to(fmt::appender(text), FMT_COMPILE("{}"), number);
}

/// A large float is written as a double, because its shortest digits padded with zeros would be another
/// integer.
void append_float(fmt::memory_buffer& text, float number) {
    constexpr double first_with_exponent = 1e16;
    const bool is_large = std::abs(number) > float_whole_limit && std::abs(number) < first_with_exponent;
    is_large ? append<double>(text, number) : append(text, number);
}

/// A double that may be a 64-bit integer is written in full, unless it is a round number.
void append_double(fmt::memory_buffer& text, double number) {
    const bool is_large = std::abs(number) > double_whole_limit && std::abs(number) < 0x1p64;
    if (!is_large || parse_exactly<double>(fmt::format("{:.{}g}", number, double_digits)) == number)
        return append(text, number);
    fmt::format_to(fmt::appender(text), "{:.0f}", number);
}

void append_sample(fmt::memory_buffer& text, SampleType type, const std::byte* sample) {
    using raster::load;
    switch (type) {
        case SampleType::u8: return append<int>(text, load<std::uint8_t>(sample));
        case SampleType::i8: return append<int>(text, load<std::int8_t>(sample));
        case SampleType::u16: return append<int>(text, load<std::uint16_t>(sample));
        case SampleType::i16: return append<int>(text, load<std::int16_t>(sample));
        case SampleType::u32: return append(text, load<std::uint32_t>(sample));
        case SampleType::i32: return append(text, load<std::int32_t>(sample));
        case SampleType::f16: return append(text, device::half_to_float(load<std::uint16_t>(sample)));
        case SampleType::f32: return append_float(text, load<float>(sample));
        case SampleType::f64: return append_double(text, load<double>(sample));
    }
}

Dialect completed_dialect(Dialect dialect, Separator separator) {
    dialect.separator = dialect.separator.value_or(separator);
    if (dialect.decimal_mark == 0) dialect.decimal_mark = usual_decimal_mark(*dialect.separator);
    return dialect;
}

class TextWriter final : public Writer {
public:
    TextWriter(Output& output, const Page& page, Separator separator)
        : output_(output),
          width_(page.width),
          type_(page.format.type),
          annotations_(page.annotations ? page.annotations : std::make_shared<const Annotations>()),
          dialect_(completed_dialect(annotations_->dialect, separator)),
          separator_(dialect_.separator.value()),
          gap_(dialect_.gap()),
          shows_separator_(width_ > 1 || !annotations_->labels.empty()),
          mark_is_certain_(dialect_.decimal_mark ==
                           usual_decimal_mark(shows_separator_ ? separator_ : Separator::blanks)),
          comment_(annotations_->comments.begin()) {
        text_.append(preamble_text(*annotations_, static_cast<std::size_t>(width_), dialect_));
    }

    std::int64_t row_multiple(std::size_t /*page*/) const override { return 1; }

    void write(std::size_t /*page*/, std::int64_t first_row, std::int64_t rows, std::byte* pixels) override {
        const DefaultFloatEnvironment environment;
        const std::size_t sample_size = size_of(type_);
        for (std::int64_t y = first_row; y < first_row + rows; ++y) {
            append_comments_before(y);
            if (!annotations_->labels.empty()) {
                text_.append(cell_text(annotations_->labels.at(static_cast<std::size_t>(y)), separator_,
                                       annotations_->heading->is_quoted));
                text_.append(gap_);
            }
            const std::size_t start = text_.size();
            for (std::int64_t x = 0; x < width_; ++x, pixels += sample_size) {
                if (x > 0) text_.append(gap_);
                const std::size_t cell = text_.size();
                append_cell(pixels);
                if (dialect_.decimal_mark != '.' || !mark_is_certain_) apply_decimal_mark(cell);
                // The first two rows stay in the buffer for `disambiguate_numbering`.
                if (text_.size() >= flush_bytes && y > 1) flush();
            }
            if (y == 0) first_row_ = {start, text_.size()};
            if (y == 1) disambiguate_numbering(start);
            if (comment_ != annotations_->comments.end() && comment_->row == y)
                text_.append("  " + comment_++->text);
            text_.push_back('\n');
        }
    }

    void commit() override {
        append_comments_before(std::numeric_limits<std::int64_t>::max());
        flush();
        output_.commit();
    }

private:
    void append_cell(const std::byte* sample) {
        const std::optional digits = annotations_->long_cells
                                         ? annotations_->long_cells->find(raster::load<double>(sample))
                                         : std::nullopt;
        digits ? text_.append(*digits) : append_sample(text_, type_, sample);
    }

    void append_comments_before(std::int64_t row) {
        for (; comment_ != annotations_->comments.end() && comment_->row <= row && !comment_->ends_row;
             ++comment_)
            text_.append(annotation_line(comment_->text, row > 0));
    }

    /// Gives the last cell, which begins at `start`, the dialect's decimal mark in an unambiguous form.
    void apply_decimal_mark(std::size_t start) {
        std::string cell(text_.begin() + start, text_.end());
        const std::size_t at = cell.find('.');
        if (at == std::string::npos) return;
        cell[at] = dialect_.decimal_mark;
        if (!std::exchange(mark_is_certain_, true) && may_group_thousands(cell, at)) cell += '0';
        const bool looks_like_two = cell[at] == ',' && (separator_ == Separator::commas || !shows_separator_);
        text_.resize(start);
        text_.append(looks_like_two ? fmt::format("\"{}\"", cell) : cell);
    }

    /// Writes the first 0 as +0 where the numbers would otherwise look like a table's header or index.
    void disambiguate_numbering(std::size_t second_row) {
        const std::string_view text(text_.data(), text_.size());
        const auto [start, end] = first_row_;
        const std::string_view first = text.substr(start, end - start);
        if (!annotations_->labels.empty() ||
            numbering_ambiguity(first, text.substr(second_row), separator_of(first)).empty())
            return;
        text_.push_back('+');
        std::rotate(text_.begin() + start, text_.end() - 1, text_.end());
    }

    void flush() {
        output_.append(std::as_bytes(std::span(text_.data(), text_.size())));
        text_.clear();
    }

    Output& output_;
    const std::int64_t width_;
    const SampleType type_;
    const std::shared_ptr<const Annotations> annotations_;
    const Dialect dialect_;
    const Separator separator_;
    const std::string gap_;
    const bool shows_separator_;  ///< A line has more than one cell.
    bool mark_is_certain_;        ///< No reader could mistake the decimal mark for a thousands separator.
    std::vector<Annotations::Comment>::const_iterator comment_;  ///< The next comment to write.
    std::array<std::size_t, 2> first_row_ = {};  ///< The range of the first row's numbers in `text_`.
    fmt::memory_buffer text_;
};

}  // namespace

std::unique_ptr<Writer> open_writer(Output& output, const std::vector<Page>& pages, Separator separator,
                                    Findings& findings) {
    const Page& page = pages.front();
    if (page.format.channels > 1) {
        throw FileError(fmt::format(
            "a text matrix holds one channel, not {}: end the pipeline with {}channels([0]), or write a TIFF",
            page.format.channels, page.format.channels == 3 ? "gray() or " : ""));
    }
    drop_unwritten(page, findings);
    return std::make_unique<TextWriter>(output, page, separator);
}

}  // namespace pixweld::text
