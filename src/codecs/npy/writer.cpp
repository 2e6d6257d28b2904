// The Writer of .npy files.
#include <fmt/format.h>

#include "codecs/npy/header.hpp"
#include "codecs/npy/npy.hpp"
#include "codecs/npy/strides.hpp"
#include "codecs/raster.hpp"
#include "core/buffer.hpp"

namespace pixweld::npy {
namespace {

class NpyWriter final : public Writer {
public:
    NpyWriter(Output& output, const std::vector<Page>& pages)
        : output_(output), page_(pages.front()), header_(header_text(page_.format.type, shape_for(pages))) {}

    std::int64_t row_multiple(std::size_t /*page*/) const override { return 1; }

    void write(std::size_t page, std::int64_t first_row, std::int64_t rows, std::byte* pixels) override {
        const bool in_planes = page_.storage.axes.channels_first && page_.format.channels > 1;
        if (page == 0 && first_row == 0) {
            const std::span header = std::as_bytes(std::span(header_));
            in_planes ? output_.file().write(0, header) : output_.append(header);
        }
        const std::span samples(pixels, rows * page_.row_size());
        raster::reorder(samples, size_of(page_.format.type), std::endian::little);
        in_planes ? write_planes(static_cast<std::int64_t>(page), first_row, rows, pixels)
                  : output_.append(samples);
    }

    void commit() override { output_.commit(); }

private:
    void write_planes(std::int64_t page, std::int64_t first_row, std::int64_t rows, const std::byte* pixels) {
        const std::size_t size = size_of(page_.format.type);
        const std::size_t pixel_size = page_.format.pixel_size();
        std::byte* const piece = piece_.reserve(plane_piece * size);
        for (std::int64_t done = 0; done < rows * page_.width; done += plane_piece) {
            const std::int64_t count = std::min(plane_piece, rows * page_.width - done);
            for (int channel = 0; channel < page_.format.channels; ++channel) {
                copy_strided(pixels + done * pixel_size + channel * size, pixel_size, piece, size, count,
                             size);
                const std::int64_t plane = page * page_.format.channels + channel;
                const std::int64_t first = (plane * page_.height + first_row) * page_.width + done;
                output_.file().write(header_.size() + first * size, {piece, count * size});
            }
        }
    }

    Output& output_;
    const Page page_;  ///< The first page. The others have the same size and format.
    const std::string header_;
    Buffer piece_;
};

std::string describe_page(const Page& page) {
    return fmt::format("{}x{}x{} {}", page.width, page.height, page.format.channels,
                       to_string(page.format.type));
}

}  // namespace

std::vector<std::int64_t> shape_for(const std::vector<Page>& pages) {
    const Page& page = pages.front();
    const ArrayAxes& axes = page.storage.axes;
    const bool has_pages = axes.has_pages || pages.size() > 1;
    std::vector shape = {page.height, page.width};
    // A single trailing channel gets no axis, unless the pages would then be mistaken for rows.
    if (page.format.channels > 1 || (axes.has_channels && (axes.channels_first || has_pages)))
        shape.insert(axes.channels_first ? shape.begin() : shape.end(), page.format.channels);
    if (has_pages) shape.insert(shape.begin(), std::ssize(pages));
    return shape;
}

std::unique_ptr<Writer> open_writer(Output& output, const std::vector<Page>& pages, Findings& findings) {
    const Page& first = pages.front();
    for (const Page& page : pages) {
        const Format& format = page.format;
        if (page.size() != first.size() || format.type != first.format.type ||
            format.channels != first.format.channels) {
            throw FileError(
                fmt::format("the pages of an array are all alike, but the result has one of {} and one of "
                            "{}: write a TIFF",
                            describe_page(first), describe_page(page)));
        }
        drop_unwritten(page, findings);
        if (format.alpha != Alpha::none) {
            findings.warn(
                fmt::format("NumPy cannot mark channel {} as {} alpha, so it becomes an ordinary one",
                            alpha_index(format), to_string(format.alpha)));
        }
    }
    return std::make_unique<NpyWriter>(output, pages);
}

}  // namespace pixweld::npy
