#include <fmt/format.h>

#include <cstring>

#include "codecs/text/rows.hpp"
#include "codecs/text/text.hpp"
#include "pixweld/error.hpp"

namespace pixweld::text {
namespace {

Contents survey(const platform::File& file) {
    NoteTaker taker;
    Rows<float> rows(file, &taker);
    Page page{.format = {SampleType::f32}};
    for (; rows.next(); ++page.height) page.width = std::ssize(rows.row());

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
    if (!rows.column_doubt().empty()) contents.findings.lose(rows.column_doubt());
    if (rows.counts_rows() && rows.separator() != Separator::blanks)
        contents.findings.warn(
            "its first column counts from 0, and is read as data: if it is an index, save with index=False");
    std::optional notes = taker.finish();
    if (!notes) {
        contents.findings.drop("comments or labels, which have stray quotes or are over 64 MiB",
                               Cause::unsupported);
        notes.emplace();
    }
    notes->has_byte_order_mark = rows.has_byte_order_mark();
    notes->dialect = rows.dialect();
    contents.pages.front().notes = std::make_shared<const Notes>(std::move(*notes));
    return contents;
}

class TextReader final : public Reader {
public:
    explicit TextReader(std::shared_ptr<const platform::File> file)
        : file_(std::move(file)), contents_(survey(*file_)), rows_(*file_) {}

    const Contents& contents() const override { return contents_; }

    void read(std::size_t /*page*/, std::int64_t first_row, std::int64_t rows, std::byte* pixels) override {
        const Page& page = contents_.pages.front();
        for (; next_row_ < first_row + rows; ++next_row_) {
            if (!rows_.next() || std::ssize(rows_.row()) != page.width)
                throw FileError("it changed while being read");
            if (next_row_ < first_row) continue;
            std::memcpy(pixels, rows_.row().data(), page.row_size());
            pixels += page.row_size();
        }
    }

private:
    const std::shared_ptr<const platform::File> file_;
    const Contents contents_;
    Rows<float> rows_;
    std::int64_t next_row_ = 0;
};

}  // namespace

std::unique_ptr<Reader> open_reader(std::shared_ptr<const platform::File> file) {
    return std::make_unique<TextReader>(std::move(file));
}

}  // namespace pixweld::text
