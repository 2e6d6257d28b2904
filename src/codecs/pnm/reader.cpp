// The Reader of PNM, PAM and PFM files.
#include "codecs/pnm/image_index.hpp"
#include "codecs/pnm/pnm.hpp"
#include "codecs/raster.hpp"

namespace pixweld::pnm {
namespace {

/// Throws if a sample exceeds `maxval`. `offset` is the samples' position in the file, for the message.
template <class Sample>
void check_samples(std::span<const std::byte> samples, unsigned maxval, std::uint64_t offset) {
    for (std::size_t at = 0; at < samples.size(); at += sizeof(Sample)) {
        if (raster::load<Sample>(&samples[at]) > maxval) refuse_sample(maxval, offset + at);
    }
}

/// Whether the sample type can hold values above the image's maxval.
bool can_exceed_maxval(const Header& header) {
    return !header.is_float() && !header.is_bitmap() && header.maxval != white_of(header.format.type);
}

/// Converts raw samples to the machine's byte order in place, and checks them against the maxval.
void decode(const Header& header, std::span<std::byte> samples, std::uint64_t offset) {
    raster::reorder(samples, size_of(header.format.type), header.order);
    if (!can_exceed_maxval(header)) return;
    if (header.maxval > 255) return check_samples<std::uint16_t>(samples, header.maxval, offset);
    check_samples<std::uint8_t>(samples, header.maxval, offset);
}

/// Expands PBM's bits to bytes in place, and therefore backwards. A set bit is black.
void unpack_bits(const Header& header, std::uint64_t rows, std::byte* pixels) {
    for (std::uint64_t y = rows; y-- > 0;) {
        const std::byte* const bits = pixels + y * header.row_bytes();
        std::byte* const row = pixels + y * header.width;
        for (std::uint64_t x = header.width; x-- > 0;) row[x] = ~bits[x / 8] >> (7 - x % 8) & std::byte{1};
    }
}

class PnmReader final : public Reader {
public:
    explicit PnmReader(std::shared_ptr<const platform::File> file)
        : file_(std::move(file)), index_(scan_images(*file_)), cursor_(*file_) {}

    const Contents& contents() const override { return index_.contents; }

    void read(std::size_t page, std::int64_t first_row, std::int64_t rows, std::byte* pixels) override {
        const Raster& image = index_.rasters[page];
        const Header& header = image.header;
        if (header.is_plain()) return read_plain(image, first_row, rows, pixels);

        const std::uint64_t row_bytes = header.row_bytes();
        const std::uint64_t first_stored = header.is_float() ? header.height - first_row - rows : first_row;
        const std::uint64_t offset = image.start + first_stored * row_bytes;
        const std::span stored(pixels, rows * row_bytes);
        raster::read_exactly(*file_, offset, stored);
        decode(header, stored, offset);
        if (header.is_float()) raster::flip_rows(stored, row_bytes);
        if (header.is_bitmap()) unpack_bits(header, rows, pixels);
    }

    void verify(std::size_t page, std::int64_t first_row, std::int64_t rows) override {
        const Raster& image = index_.rasters[page];
        const Header& header = image.header;
        if (header.is_plain() || !can_exceed_maxval(header)) return;
        std::vector<std::byte> piece;
        const std::uint64_t end = image.start + (first_row + rows) * header.row_bytes();
        for (std::uint64_t at = image.start + first_row * header.row_bytes(); at < end; at += piece.size()) {
            piece.resize(std::min<std::uint64_t>(end - at, 64 << 10));
            raster::read_exactly(*file_, at, piece);
            decode(header, piece, at);
        }
    }

private:
    void read_plain(const Raster& image, std::uint64_t first_row, std::uint64_t rows, std::byte* pixels) {
        const Header& header = image.header;
        if (plain_ != &image) {
            plain_ = &image;
            cursor_.seek(image.start);
            next_sample_ = 0;
        }
        Comments ignored_comments;
        const std::uint64_t row_samples = header.width * header.format.channels;
        for (; next_sample_ < (first_row + rows) * row_samples; ++next_sample_) {
            const unsigned sample = cursor_.take_sample(header.is_bitmap(), header.maxval, ignored_comments);
            if (next_sample_ < first_row * row_samples) continue;
            if (header.maxval > 255) {
                raster::store(pixels, static_cast<std::uint16_t>(sample));
                pixels += 2;
            } else {
                raster::store(pixels++, static_cast<std::uint8_t>(header.is_bitmap() ? 1 - sample : sample));
            }
        }
    }

    const std::shared_ptr<const platform::File> file_;
    const ImageIndex index_;

    Cursor cursor_;
    const Raster* plain_ = nullptr;  ///< The plain image that the cursor is in.
    std::uint64_t next_sample_ = 0;
};

}  // namespace

std::unique_ptr<Reader> open_reader(std::shared_ptr<const platform::File> file) {
    return std::make_unique<PnmReader>(std::move(file));
}

}  // namespace pixweld::pnm
