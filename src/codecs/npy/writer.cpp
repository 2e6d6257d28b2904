#include <fmt/format.h>

#include "codecs/npy/header.hpp"
#include "codecs/npy/npy.hpp"
#include "codecs/raster.hpp"

namespace pixweld::npy {
namespace {

class NpyWriter final : public Writer {
public:
    NpyWriter(Output& output, Page page) : output_(output), page_(std::move(page)) {}

    std::int64_t row_multiple(std::size_t /*page*/) const override { return 1; }

    void write(std::size_t /*page*/, std::int64_t first_row, std::int64_t rows, std::byte* pixels) override {
        if (first_row == 0) {
            std::vector shape = {page_.height, page_.width};
            if (page_.format.channels > 1) shape.push_back(page_.format.channels);
            const std::string header = header_text(page_.format.type, shape);
            output_.append(std::as_bytes(std::span(header)));
        }
        const std::span samples(pixels, rows * page_.row_size());
        raster::reorder(samples, size_of(page_.format.type), std::endian::little);
        output_.append(samples);
    }

    void commit() override { output_.commit(); }

private:
    Output& output_;
    const Page page_;
};

}  // namespace

std::unique_ptr<Writer> open_writer(Output& output, std::vector<Page> pages, Findings& findings) {
    const Format& format = pages.front().format;
    drop_unwritten(pages.front(), findings);
    if (format.alpha != Alpha::none) {
        findings.warn(fmt::format("NumPy cannot mark channel {} as {} alpha, so it becomes an ordinary one",
                                  alpha_index(format), to_string(format.alpha)));
    }
    return std::make_unique<NpyWriter>(output, std::move(pages.front()));
}

}  // namespace pixweld::npy
