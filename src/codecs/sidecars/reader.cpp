#include "codecs/sidecars/reader.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "codecs/sidecars/gdal_items.hpp"
#include "codecs/tiff/tiff.hpp"
#include "pixweld/error.hpp"

namespace pixweld {
namespace {

class SidecarReader final : public Reader {
public:
    SidecarReader(std::unique_ptr<Reader> image, Contents contents,
                  std::shared_ptr<const platform::File> mask)
        : image_(std::move(image)),
          contents_(std::move(contents)),
          mask_file_(std::move(mask)),
          mask_(mask_file_ ? tiff::open_reader(mask_file_) : nullptr) {}

    std::unique_ptr<Reader> wrap(std::unique_ptr<Reader> image) const {
        const auto alike = [](const Page& a, const Page& b) {
            return a.size() == b.size() && a.format == b.format;
        };
        const Contents& now = image->contents();
        if (!now.info.unsupported.empty() || !std::ranges::equal(now.pages, contents_.pages, alike))
            throw FileError("it changed while being read");
        return with_sidecars(std::move(image), contents_, mask_file_);
    }

    const Contents& contents() const override { return contents_; }

    void read(std::size_t page, std::int64_t first_row, std::int64_t rows, std::byte* pixels) override {
        image_->read(page, first_row, rows, pixels);
    }

    void read_mask(std::size_t page, std::int64_t first_row, std::int64_t rows, std::uint8_t* mask) override {
        if (page != 0 || !mask_) return image_->read_mask(page, first_row, rows, mask);
        try {
            read_mask_sidecar(first_row, rows, mask);
        } catch (const FileError& error) {
            throw FileError(fmt::format("its mask (sidecar .msk): {}", error.what()));
        }
    }

    Findings decoding_findings() const override {
        Findings findings = image_->decoding_findings();
        if (mask_) findings.add(mask_->decoding_findings());
        return findings;
    }

    void verify(std::size_t page, std::int64_t first_row, std::int64_t rows) override {
        image_->verify(page, first_row, rows);
    }

    bool decode_ahead() override { return image_->decode_ahead(); }
    void set_decode_ahead_budget(std::uint64_t bytes) override { image_->set_decode_ahead_budget(bytes); }

    std::uint64_t memory_for(std::size_t page) const override {
        const bool has_sidecar = page == 0 && mask_;
        return image_->memory_for(page) + (has_sidecar ? mask_->memory_for(0) + mask_page().row_size() : 0);
    }

private:
    const Page& mask_page() const { return mask_->contents().pages.front(); }

    /// If each channel has its own mask, a pixel holds data if any channel does.
    void read_mask_sidecar(std::int64_t first_row, std::int64_t rows, std::uint8_t* mask) {
        const Page& page = mask_page();
        const std::size_t pixel_size = page.format.pixel_size();
        std::vector<std::byte> row(page.row_size());
        for (std::int64_t y = first_row; y < first_row + rows; ++y) {
            mask_->read(0, y, 1, row.data());
            for (std::size_t at = 0; at < row.size(); at += pixel_size) {
                std::byte any{};
                for (std::size_t n = 0; n < pixel_size; ++n) any |= row[at + n];
                *mask++ = any != std::byte{} ? 255 : 0;
            }
        }
    }

    const std::unique_ptr<Reader> image_;
    const Contents contents_;
    const std::shared_ptr<const platform::File> mask_file_;
    const std::unique_ptr<Reader> mask_;
};

}  // namespace

void check_mask_sidecar(const std::shared_ptr<const platform::File>& file, const Page& page,
                        Findings& findings) {
    const std::unique_ptr<Reader> reader = tiff::open_reader(file);
    if (const std::string& cause = reader->contents().info.unsupported; !cause.empty())
        throw FileError(cause);
    const Page& mask = reader->contents().pages.front();
    if (mask.size() != page.size()) {
        throw FileError(
            fmt::format("{}x{} for an image of {}x{}", mask.width, mask.height, page.width, page.height));
    }
    if (find_item(gdal_items_in(mask.tags), "INTERNAL_MASK_FLAGS_1") == nullptr)
        throw FileError("without the INTERNAL_MASK_FLAGS that GDAL requires");
    if (mask.format.channels > 1)
        findings.lose("the masks of its bands become one, which hides only the pixels that all of them hide");
}

std::unique_ptr<Reader> with_sidecars(std::unique_ptr<Reader> image, Contents contents,
                                      std::shared_ptr<const platform::File> mask) {
    return std::make_unique<SidecarReader>(std::move(image), std::move(contents), std::move(mask));
}

std::unique_ptr<Reader> with_same_sidecars(const Reader& first, std::unique_ptr<Reader> image) {
    const auto* const wrapper = dynamic_cast<const SidecarReader*>(&first);
    return wrapper != nullptr ? wrapper->wrap(std::move(image)) : std::move(image);
}

}  // namespace pixweld
