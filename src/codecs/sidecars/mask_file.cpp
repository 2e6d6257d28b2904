#include "codecs/sidecars/mask_file.hpp"

#include <fmt/format.h>

#include "codecs/tiff/tiff.hpp"
#include "core/buffer.hpp"

namespace pixweld {
namespace {

Page mask_file_page(const Page& image) {
    Page mask{image.width, image.height};
    mask.storage.codec = Storage::deflate;
    // GDAL accepts the file as a mask only if it has a flag for each band. 2 means that all bands share the
    // mask.
    std::string items;
    for (int band = 1; band <= image.format.channels; ++band)
        items += fmt::format("  <Item name=\"INTERNAL_MASK_FLAGS_{}\">2</Item>\n", band);
    mask.tags.emplace_back(Tag{Tag::gdal_metadata, Tag::text})
        .set_string("<GDALMetadata>\n" + items + "</GDALMetadata>\n");
    return mask;
}

class MaskFileWriter final : public Writer {
public:
    MaskFileWriter(std::unique_ptr<Writer> image, const Page& page, Output& sidecar)
        : image_(std::move(image)),
          width_(page.width),
          mask_(tiff::open_writer(sidecar, {mask_file_page(page)}, findings_)) {}

    std::int64_t row_multiple(std::size_t page) const override { return image_->row_multiple(page); }

    std::uint64_t memory_for(std::size_t page) const override {
        return image_->memory_for(page) + mask_->memory_for(page) + width_;
    }

    void prepare(std::size_t page, std::int64_t first_row, std::int64_t rows, std::byte* pixels) override {
        image_->prepare(page, first_row, rows, pixels);
    }

    void write_mask(std::size_t page, std::int64_t first_row, std::int64_t rows,
                    const std::uint8_t* mask) override {
        for (std::int64_t row = 0; row < rows; ++row) {
            std::copy_n(reinterpret_cast<const std::byte*>(mask) + row * width_, width_,
                        row_.reserve(width_));
            mask_->write(page, first_row + row, 1, row_.data());
        }
    }

    void write(std::size_t page, std::int64_t first_row, std::int64_t rows, std::byte* pixels) override {
        image_->write(page, first_row, rows, pixels);
    }

    void commit() override {
        mask_->commit();
        image_->commit();
    }

private:
    const std::unique_ptr<Writer> image_;
    const std::int64_t width_;
    Findings findings_;  ///< Stays empty, as TIFF holds all that the mask's page has.
    const std::unique_ptr<Writer> mask_;
    Buffer row_;  ///< A copy that the writer may change.
};

}  // namespace

std::unique_ptr<Writer> with_mask_file(std::unique_ptr<Writer> image, const Page& page, Output& sidecar) {
    return std::make_unique<MaskFileWriter>(std::move(image), page, sidecar);
}

}  // namespace pixweld
