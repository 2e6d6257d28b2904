// The Reader of JPEG files.
#include <fmt/format.h>

#include "codecs/jpeg/appended_data.hpp"
#include "codecs/jpeg/appended_mask.hpp"
#include "codecs/jpeg/decoder.hpp"
#include "codecs/jpeg/jpeg.hpp"
#include "codecs/jpeg/metadata.hpp"
#include "core/buffer.hpp"

namespace pixweld::jpeg {
namespace {

/// Names the kind of JPEG with this SOF marker if libjpeg cannot read it. Otherwise empty.
std::string unsupported_kind(unsigned marker, const FileInfo& info) {
    // The low bits of an SOF marker give the process: 2 is progressive, 3 is lossless, 4 adds hierarchical
    // and 8 adds arithmetic coding. 0xf7 is JPEG-LS's SOF, and 0xde starts a hierarchy.
    if (marker == 0xf7) return "JPEG-LS";
    if (marker == 0xde || (marker & 4) != 0) return "hierarchical JPEG";
    if (marker % 4 == 3) return "lossless JPEG";
    if (info.type != "u8") return fmt::format("{}-bit JPEG", info.type.substr(1));
    if (info.channels == 2 || info.channels > 4) return fmt::format("JPEG of {} channels", info.channels);
    if (info.height == 0) return "JPEG that gives its height only at its end (DNL)";
    if (std::max(info.width, info.height) > JPEG_MAX_DIMENSION)
        return fmt::format("JPEG with a side of more than {} pixels", JPEG_MAX_DIMENSION);
    return "";
}

class JpegReader final : public Reader {
public:
    explicit JpegReader(std::shared_ptr<const platform::File> file) : file_(std::move(file)) {
        const Segments segments = read_segments(*file_);
        describe(segments.frame);
        const FileInfo& info = contents_.info;
        if (!info.unsupported.empty()) return;

        has_end_ = segments.end.has_value();
        decoder_.emplace(*file_, has_end_, repairs_);
        memory_ = decoder_->memory();
        // Each block takes at least one Huffman code, and so one bit. Arithmetic coding has no such minimum.
        if (decoder_->header().arith_code == 0 && decoder_->blocks() / 8 > segments.scan_bytes) {
            throw FileError(
                fmt::format("the file is truncated: {} bytes of image data cannot hold {}x{} pixels",
                            segments.scan_bytes, info.width, info.height));
        }
        Page page{.width = info.width, .height = info.height, .rgb = info.channels == 3};
        page.format = {.channels = info.channels, .cmyk = info.channels == 4};
        page.storage.codec = Storage::jpeg;
        read_metadata(segments, page, contents_.findings);
        page.has_mask = segments.end && AppendedMask::follows(*file_, *segments.end);
        if (page.has_mask) {
            mask_.emplace(*file_, segments.end.value());
        } else {
            read_appended_data(file_, segments, page);
        }
        contents_.pages.push_back(std::move(page));
    }

    const Contents& contents() const override { return contents_; }

    void read(std::size_t /*page*/, std::int64_t first_row, std::int64_t rows, std::byte* pixels) override {
        seek_row(first_row);
        for (std::int64_t row = 0; row < rows; ++row) decoder_->read_row(pixels + row * row_size());
    }

    void read_mask(std::size_t /*page*/, std::int64_t first_row, std::int64_t rows,
                   std::uint8_t* mask) override {
        const std::int64_t width = contents_.info.width;
        mask_.value().read(first_row * width, rows * width, mask);
    }

    void verify(std::size_t /*page*/, std::int64_t first_row, std::int64_t rows) override {
        seek_row(first_row + rows);
    }

    Findings decoding_findings() const override { return repairs_; }

    std::uint64_t memory_for(std::size_t /*page*/) const override { return memory_ + row_size(); }

private:
    std::size_t row_size() const { return contents_.pages.front().row_size(); }

    void seek_row(std::int64_t row) {
        if (decoder_->next_row() > row) decoder_.emplace(*file_, has_end_, repairs_);
        while (decoder_->next_row() < row) decoder_->read_row(skipped_row_.reserve(row_size()));
    }

    /// Fills in the summary from the SOF segment: the precision, the height, the width and the number of
    /// components. `unsupported_kind` explains the bits of its marker.
    void describe(const Segment& frame) {
        using photo::number_at;
        contents_.container = Container::jpeg;
        FileInfo& info = contents_.info;
        info = {.container = "JPEG",
                .width = number_at(frame.data, 3, 2),
                .height = number_at(frame.data, 1, 2),
                .channels = static_cast<int>(number_at(frame.data, 5, 1)),
                .type = fmt::format("u{}", number_at(frame.data, 0, 1)),
                .pages = 1,
                .layout = frame.marker % 4 == 2 ? "progressive" : "rows",
                .compression = frame.marker >> 3 == 0x19 ? "jpeg, arithmetic" : "jpeg"};
        if (info.channels == 4) info.layout += ", CMYK";
        if (const std::string kind = unsupported_kind(frame.marker, info); !kind.empty())
            info.unsupported = kind + " is not supported";
    }

    const std::shared_ptr<const platform::File> file_;
    Contents contents_;
    bool has_end_ = false;
    Findings repairs_;
    std::optional<Decoder> decoder_;
    std::optional<AppendedMask> mask_;
    std::uint64_t memory_ = 0;
    Buffer skipped_row_;
};

}  // namespace

std::unique_ptr<Reader> open_reader(std::shared_ptr<const platform::File> file) {
    return std::make_unique<JpegReader>(std::move(file));
}

}  // namespace pixweld::jpeg
