#include <fmt/format.h>

#include "codecs/npy/columns.hpp"
#include "codecs/npy/npy.hpp"
#include "codecs/raster.hpp"

namespace pixweld::npy {
namespace {

constexpr std::string_view channels_last = "save np.moveaxis(array, 0, -1)";

std::string shape_of(const Header& header) {
    const std::span sides = std::span(header.shape).first(std::min<std::size_t>(header.shape.size(), 8));
    return fmt::format("({}{})", fmt::join(sides, ", "), sides.size() == 1 ? "," : "");
}

/// Empty if the array is an image.
std::string refusal_of(const Header& header, const Element& element) {
    if (header.type.empty()) return "structured arrays are not supported: save one of its fields";
    if (!element.type() && !element.is_long()) {
        return fmt::format(
            "{} arrays ('{}') are not supported: {}", element.name(), raster::excerpt(header.type),
            element.kind == 'c' ? "save np.abs(array), or the real and imaginary parts as channels"
                                : "convert it with astype(), to float32 for example");
    }
    const std::size_t dimensions = header.shape.size();
    if (dimensions < 2 || dimensions > 3) {
        return fmt::format("{}-dimensional arrays, such as this of shape {}, are not supported: {}",
                           dimensions, shape_of(header),
                           dimensions < 2 ? "reshape it to (height, width)"
                                          : "save each image as (height, width, channels), or squeeze() it");
    }
    if (std::ranges::count(header.shape, 0) > 0)
        return fmt::format("the array is empty: its shape is {}", shape_of(header));
    if (dimensions == 3 && header.shape[2] > max_channels) {
        return fmt::format(
            "the shape {} has more than {} channels, which come last: if it is channels-first, {}",
            shape_of(header), max_channels, channels_last);
    }
    return "";
}

FileInfo info_of(const Header& header, const Element& element) {
    const auto side = [&](std::size_t n) {
        return std::min<std::uint64_t>(n < header.shape.size() ? header.shape[n] : 1, max_extent);
    };
    return {.container = "NumPy",
            .width = static_cast<std::int64_t>(side(1)),
            .height = static_cast<std::int64_t>(side(0)),
            .channels = static_cast<int>(side(2)),
            .type = header.type.empty() ? "structured" : element.name(),
            .pages = 1,
            .layout = header.fortran_order ? "Fortran order" : "C order",
            .compression = "none",
            .unsupported = refusal_of(header, element)};
}

class NpyReader final : public Reader {
public:
    explicit NpyReader(std::shared_ptr<const platform::File> file) : file_(std::move(file)) {
        const Header header = read_header(*file_);
        const Element element = Element::parse(header.type);
        contents_ = {.info = info_of(header, element), .container = Container::npy};
        FileInfo& info = contents_.info;
        if (!info.unsupported.empty()) return;

        raster::check_limits(header.shape[1], header.shape[0], info.channels * element.size);
        const std::uint64_t count = info.width * info.height * info.channels;
        check_length(header, count * element.size);
        const std::optional<SampleType> type = samples_.emplace(*file_, header.size, element, count).type();
        if (!type) {
            info.unsupported =
                "64-bit integers are not supported where float64 would round them, as here: convert it with "
                "astype()";
            return;
        }
        contents_.pages.push_back(
            {info.width, info.height, {*type, info.channels}, info.channels == 3 || info.channels == 4});
        if (header.fortran_order) columns_.emplace(*samples_, contents_.pages.front());

        if (element.is_long()) {
            contents_.findings.lose(fmt::format(
                "its 64-bit integers are read as {}, which holds them all; for a picture of 0 to 255, add "
                "--type u8 --keep-values",
                to_string(*type)));
        }
        if (element.kind == 'b') contents_.findings.lose("its booleans are read as u8, with 255 for true");
        if (info.height <= 4 && info.channels > 4 && info.width > 4) {
            contents_.findings.warn(
                fmt::format("the shape {} is read as (height, width, channels): if it is channels-first, {}",
                            shape_of(header), channels_last));
        }
    }

    const Contents& contents() const override { return contents_; }

    void read(std::size_t /*page*/, std::int64_t first_row, std::int64_t rows, std::byte* pixels) override {
        if (columns_) return columns_->read(first_row, rows, pixels);
        const std::int64_t row_samples = contents_.info.width * contents_.info.channels;
        samples_->read(first_row * row_samples, rows * row_samples, pixels);
    }

    void allow_ahead(std::uint64_t bytes) override {
        if (columns_) columns_->allow(bytes);
    }

    std::uint64_t memory_for(std::size_t /*page*/) const override {
        return columns_ ? columns_->memory() : 0;
    }

private:
    void check_length(const Header& header, std::uint64_t bytes) {
        const std::uint64_t left = file_->size() - header.size;
        if (left < bytes) {
            throw FileError(fmt::format("truncated NumPy file: the shape {} needs {} bytes, but {} are left",
                                        shape_of(header), bytes, left));
        }
        if (left > bytes) {
            contents_.findings.lose(fmt::format(
                "the {} bytes after its array, which may be more arrays, are not kept", left - bytes));
        }
    }

    const std::shared_ptr<const platform::File> file_;
    Contents contents_;
    std::optional<Samples> samples_;
    std::optional<Columns> columns_;
};

}  // namespace

std::unique_ptr<Reader> open_reader(std::shared_ptr<const platform::File> file) {
    return std::make_unique<NpyReader>(std::move(file));
}

}  // namespace pixweld::npy
