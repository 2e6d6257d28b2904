#include <fmt/compile.h>
#include <fmt/format.h>

#include <cmath>

#include "codecs/raster.hpp"
#include "codecs/text/text.hpp"
#include "core/float_environment.hpp"
#include "core/formats.hpp"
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
        case SampleType::f32: return append(text, load<float>(sample));
        case SampleType::f64: return append(text, load<double>(sample));
    }
}

class TextWriter final : public Writer {
public:
    TextWriter(Output& output, const Page& page, Separator separator)
        : output_(output),
          width_(page.width),
          type_(page.format.type),
          separator_(static_cast<char>(separator)) {}

    std::int64_t row_multiple(std::size_t /*page*/) const override { return 1; }

    void write(std::size_t /*page*/, std::int64_t /*first_row*/, std::int64_t rows,
               std::byte* pixels) override {
        const DefaultFloatEnvironment environment;
        const std::size_t sample_size = size_of(type_);
        for (std::int64_t y = 0; y < rows; ++y) {
            for (std::int64_t x = 0; x < width_; ++x, pixels += sample_size) {
                append_sample(text_, type_, pixels);
                text_.push_back(x + 1 < width_ ? separator_ : '\n');
                if (text_.size() >= flush_bytes) flush();
            }
        }
    }

    void commit() override {
        flush();
        output_.commit();
    }

private:
    void flush() {
        output_.append(std::as_bytes(std::span(text_.data(), text_.size())));
        text_.clear();
    }

    Output& output_;
    const std::int64_t width_;
    const SampleType type_;
    const char separator_;
    fmt::memory_buffer text_;
};

void warn_of_losses(const Page& page, Findings& findings) {
    drop_unwritten(page, findings);
    if (is_wide(page.format.type)) {
        findings.warn(fmt::format(
            "{} samples are written in full, but pixweld reads text back as float32, which may round them",
            to_string(page.format.type)));
    }
}

}  // namespace

std::unique_ptr<Writer> open_writer(Output& output, const std::vector<Page>& pages, Separator separator,
                                    Findings& findings) {
    const Page& page = pages.front();
    if (page.format.channels > 1) {
        throw FileError(fmt::format(
            "a text matrix holds one channel, not {}: end the pipeline with {}channels([0]), or write a TIFF",
            page.format.channels, page.format.channels == 3 ? "gray() or " : ""));
    }
    warn_of_losses(page, findings);
    return std::make_unique<TextWriter>(output, page, separator);
}

}  // namespace pixweld::text
