// The Reader of .npy files.
#include <fmt/format.h>

#include "codecs/npy/fortran_order.hpp"
#include "codecs/npy/npy.hpp"
#include "codecs/npy/shape.hpp"
#include "codecs/npy/strides.hpp"
#include "codecs/raster.hpp"

namespace pixweld::npy {
namespace {

/// Why the array cannot be read as an image, or empty if it can.
std::string unsupported_reason(const Header& header, const Dtype& dtype, std::optional<Axes> axes) {
    if (header.type.empty()) return "structured arrays are not supported: save one of its fields";
    if (!dtype.type() && !dtype.is_64_bit_integer()) {
        return fmt::format(
            "{} arrays ('{}') are not supported: {}", dtype.name(), raster::printable_prefix(header.type),
            dtype.kind == 'c' ? "save np.abs(array), or the real and imaginary parts as channels"
                              : "convert it with astype(), to float32 for example");
    }
    return unsupported_shape_reason(header, axes);
}

FileInfo info_of(const Header& header, const Dtype& dtype, std::optional<Axes> axes) {
    const Shape shape = shape_of(header, axes);
    const auto side = [](std::uint64_t length) { return std::min<std::uint64_t>(length, max_extent); };
    return {.container = "NumPy",
            .width = static_cast<std::int64_t>(side(shape.width)),
            .height = static_cast<std::int64_t>(side(shape.height)),
            .channels = static_cast<int>(side(shape.channels)),
            .type = header.type.empty() ? "structured" : dtype.name(),
            .pages = shape.pages,
            .layout = header.fortran_order ? "Fortran order" : "C order",
            .compression = "none",
            .unsupported = unsupported_reason(header, dtype, axes)};
}

class NpyReader final : public Reader {
public:
    NpyReader(std::shared_ptr<const platform::File> file, std::optional<Axes> axes) : file_(std::move(file)) {
        const Header header = read_header(*file_);
        const Dtype dtype = Dtype::parse(header.type);
        contents_ = {.info = info_of(header, dtype, axes), .container = Container::npy};
        FileInfo& info = contents_.info;
        if (!info.unsupported.empty()) return;

        const Shape shape = shape_of(header, axes);
        raster::check_limits(shape.width, shape.height, shape.channels * dtype.size);
        const std::uint64_t page_samples = shape.width * shape.height * shape.channels;
        check_length(header, shape.pages, page_samples * dtype.size);
        const std::uint64_t count = shape.pages * page_samples;
        const std::optional<SampleType> type = samples_.emplace(*file_, header.size, dtype, count).type();
        if (!type) {
            info.unsupported =
                "64-bit integers are not supported where float64 would round them, as here: convert it with "
                "astype()";
            return;
        }
        Page page{info.width, info.height, {*type, info.channels}, info.channels == 3 || info.channels == 4};
        page.storage.axes = shape.axes;
        page.storage.planar = shape.axes.channels_first && shape.channels > 1;
        contents_.pages.assign(shape.pages, page);
        if (header.fortran_order) fortran_reader_.emplace(*samples_, contents_.pages.front(), shape.pages);

        if (dtype.is_64_bit_integer()) {
            contents_.findings.lose(fmt::format(
                "its 64-bit integers are read as {}, which holds them all; for a picture of 0 to 255, add "
                "`--type u8` and `--keep-values`",
                to_string(*type)));
        }
        if (dtype.kind == 'b') contents_.findings.lose("its booleans are read as u8, with 255 for true");
        if (!axes && info.height <= 4 && info.channels > 4 && info.width > 4) {
            contents_.findings.warn(
                fmt::format("the shape {} is read as (height, width, channels): if it is channels-first, "
                            "give `--axes chw`",
                            shape_text(header)));
        }
    }

    const Contents& contents() const override { return contents_; }

    void read(std::size_t number, std::int64_t first_row, std::int64_t rows, std::byte* pixels) override {
        const auto page_number = static_cast<std::int64_t>(number);
        if (fortran_reader_) return fortran_reader_->read(page_number, first_row, rows, pixels);
        const Page& page = contents_.pages[number];
        if (page.storage.planar) return read_planes(page_number, first_row, rows, pixels);
        const std::int64_t row_samples = page.width * page.format.channels;
        samples_->read((page_number * page.height + first_row) * row_samples, rows * row_samples, pixels);
    }

    void set_decode_ahead_budget(std::uint64_t bytes) override {
        if (fortran_reader_) fortran_reader_->set_extra_memory(bytes);
    }

    std::uint64_t memory_for(std::size_t /*page*/) const override {
        return fortran_reader_ ? fortran_reader_->memory() : 0;
    }

private:
    /// Reads rows of a channels-first array, and interleaves them.
    void read_planes(std::int64_t number, std::int64_t first_row, std::int64_t rows, std::byte* pixels) {
        const Page& page = contents_.pages.front();
        const std::size_t size = size_of(page.format.type);
        const std::size_t pixel_size = page.format.pixel_size();
        std::byte* const piece = piece_.reserve(plane_piece * size);
        for (std::int64_t done = 0; done < rows * page.width; done += plane_piece) {
            const std::int64_t count = std::min(plane_piece, rows * page.width - done);
            for (int channel = 0; channel < page.format.channels; ++channel) {
                const std::int64_t plane = number * page.format.channels + channel;
                samples_->read((plane * page.height + first_row) * page.width + done, count, piece);
                copy_strided(piece, size, pixels + done * pixel_size + channel * size, pixel_size, count,
                             size);
            }
        }
    }

    /// Throws a FileError if the file is too short for its array, and reports any bytes after it.
    void check_length(const Header& header, std::uint64_t pages, std::uint64_t page_bytes) {
        const std::uint64_t left = file_->size() - header.size;
        if (left / pages < page_bytes) {
            throw FileError(fmt::format(
                "truncated NumPy file: the shape {} needs {:.0f} bytes, but {} are left", shape_text(header),
                static_cast<double>(pages) * static_cast<double>(page_bytes), left));
        }
        const std::uint64_t bytes = pages * page_bytes;
        if (left > bytes) {
            contents_.findings.lose(fmt::format(
                "the {} bytes after its array, which may be more arrays, are not kept", left - bytes));
        }
    }

    const std::shared_ptr<const platform::File> file_;
    Contents contents_;
    std::optional<Samples> samples_;
    std::optional<FortranOrderReader> fortran_reader_;
    Buffer piece_;
};

}  // namespace

std::unique_ptr<Reader> open_reader(std::shared_ptr<const platform::File> file, std::optional<Axes> axes) {
    return std::make_unique<NpyReader>(std::move(file), axes);
}

}  // namespace pixweld::npy
