// The Reader of PNG files.
#include <fmt/format.h>

#include "codecs/photo/trailer.hpp"
#include "codecs/png/decoder.hpp"
#include "codecs/png/metadata.hpp"
#include "codecs/png/png.hpp"
#include "core/buffer.hpp"
#include "core/formats.hpp"

namespace pixweld::png {
namespace {

/// Deflate's highest compression ratio: 258 bytes in two bits.
constexpr double max_deflate_ratio = 1032;

// The most ancillary chunks that a reader keeps. Any more are reported as lost.
constexpr std::size_t max_chunks = 1000;

class PngReader final : public Reader {
public:
    explicit PngReader(std::shared_ptr<const platform::File> file) : file_(std::move(file)) {
        if (photo::Cursor(*file_, 0, 0).take(file_signature.size()) != file_signature)
            throw_damaged("its signature is altered, as by a transfer in text mode");
        contents_.container = Container::png;
        ChunkReader chunks(*file_, file_signature.size(), 512);
        read_header(chunks);
        const std::vector<Chunk> others = scan_chunks(chunks);
        check_palette();
        describe();
        read_metadata(others, header_, contents_.pages.front(), contents_.findings);
        contents_.pages.front().trailer = photo::trailer_between(file_, chunks.offset(), file_->size());
    }

    const Contents& contents() const override { return contents_; }

    void read(std::size_t /*page*/, std::int64_t first_row, std::int64_t rows, std::byte* pixels) override {
        seek_row(first_row);
        for (std::int64_t row = 0; row < rows; ++row)
            decoder_->read_row(reinterpret_cast<std::uint8_t*>(pixels) + row * row_size());
    }

    void verify(std::size_t /*page*/, std::int64_t first_row, std::int64_t rows) override {
        seek_row(first_row + rows);
    }

    std::uint64_t memory_for(std::size_t /*page*/) const override {
        return Decoder::memory_for(header_) + row_size();
    }

private:
    std::size_t row_size() const { return contents_.pages.front().row_size(); }

    void seek_row(std::int64_t row) {
        if (!decoder_ || decoder_->next_row() > row) decoder_.emplace(*file_, data_offset_, header_);
        while (decoder_->next_row() < row)
            decoder_->read_row(reinterpret_cast<std::uint8_t*>(skipped_row_.reserve(row_size())));
    }

    void read_header(ChunkReader& chunks) {
        chunks.next();
        if (chunks.type() == "CgBI") {
            contents_.info.unsupported = "Apple's CgBI variant of PNG is not supported";
            chunks.next();
        }
        if (chunks.type() != "IHDR") throw_damaged("it does not start with its header");
        std::string data;
        chunks.read(data, 14);
        header_ = parse_header(data);
    }

    /// Visits every chunk, as text may follow the image data. Returns the metadata chunks.
    std::vector<Chunk> scan_chunks(ChunkReader& chunks) {
        std::vector<Chunk> others;
        std::size_t remaining_bytes = max_metadata_bytes;
        std::size_t dropped_count = 0;
        std::uint64_t data_size = 0;
        for (bool after_data = false; chunks.next(), chunks.type() != "IEND";) {
            if (chunks.type() == "IDAT") {
                if (after_data) throw_damaged("other chunks interrupt its image data");
                if (data_offset_ == 0) data_offset_ = chunks.start();
                data_size += chunks.unread();
                continue;
            }
            after_data = data_offset_ != 0;
            const bool fits = chunks.unread() <= remaining_bytes && others.size() < max_chunks;
            const bool affects_pixels =
                chunks.type() == "PLTE" || chunks.type() == "tRNS" || chunks.type() == "acTL";
            Chunk chunk{chunks.type()};
            if (fits || affects_pixels) chunks.read(chunk.data, affects_pixels ? 1024 : remaining_bytes);
            chunks.verify();
            if (interpret(chunk)) continue;
            if (!fits) {
                ++dropped_count;
                continue;
            }
            remaining_bytes -= chunk.data.size();
            others.push_back(std::move(chunk));
        }
        chunks.verify();

        const double least_size = static_cast<double>(header_.stored_size(header_.width)) *
                                  static_cast<double>(header_.height) / max_deflate_ratio;
        if (static_cast<double>(data_size) < least_size) {
            throw_damaged(fmt::format("{} bytes of image data cannot hold {}x{} pixels", data_size,
                                      header_.width, header_.height));
        }
        if (dropped_count > 0) {
            contents_.findings.lose(fmt::format(
                "the result lacks {} of its chunks, which are past the limit of {} chunks or {} MiB",
                dropped_count, max_chunks, max_metadata_bytes >> 20));
        }
        return others;
    }

    /// Handles a chunk that affects the pixels. Returns false for any other.
    bool interpret(const Chunk& chunk) {
        std::string& unsupported = contents_.info.unsupported;
        if (chunk.type == "IHDR") throw_damaged("it has two headers");
        if (chunk.type == "PLTE") {
            if (!header_.has(Header::indexed)) return false;
            if (!header_.palette.empty()) throw_damaged("it has two palettes");
            header_.palette = chunk.data;
        } else if (chunk.type == "tRNS") {
            if (header_.has(Header::with_alpha)) return false;
            header_.transparency = chunk.data;
        } else if (chunk.type == "acTL") {
            frames_ = photo::number_at(chunk.data, 0, 4);
        } else if (chunk.type == "fdAT") {
            if (frames_ > 0) unsupported = "animated PNG (APNG) is not supported";
            return frames_ > 0;
        } else if (chunk.type[0] <= 'Z') {
            unsupported = fmt::format("its essential chunk {} is not supported", chunk.type);
        } else {
            return false;
        }
        return true;
    }

    void check_palette() const {
        const std::size_t size = header_.palette.size();
        if (header_.has(Header::indexed)) {
            if (size == 0 || size > 3 * 256 || size % 3 != 0)
                throw_damaged("its palette is missing or has the wrong length");
        } else if (!header_.transparency.empty() && header_.transparency.size() != 2U * header_.colors()) {
            throw_damaged("its transparent colour has the wrong length");
        }
    }

    void describe() {
        Page page = page_of(header_);
        page.storage.codec = Storage::deflate;

        FileInfo& info = contents_.info;
        info = {.container = "PNG",
                .width = page.width,
                .height = page.height,
                .channels = header_.stored_channels(),
                .type = fmt::format("u{}", header_.depth),
                .pages = std::max<std::size_t>(frames_, 1),
                .alpha = header_.has_alpha() ? Alpha::straight : Alpha::none,
                .layout = header_.interlaced ? "interlaced" : "rows",
                .compression = "deflate",
                .unsupported = info.unsupported};
        if (header_.has(Header::indexed)) info.layout += ", palette";
        if (page.row_size() > max_extent) info.unsupported = "it is past the limit of 2 GiB a row";
        contents_.pages.push_back(std::move(page));
    }

    const std::shared_ptr<const platform::File> file_;
    Contents contents_;
    Header header_;
    std::uint64_t data_offset_ = 0;  ///< The file offset of the first IDAT chunk.
    std::size_t frames_ = 0;         ///< The number of frames that an APNG's acTL chunk declares.
    std::optional<Decoder> decoder_;
    Buffer skipped_row_;
};

}  // namespace

std::unique_ptr<Reader> open_reader(std::shared_ptr<const platform::File> file) {
    return std::make_unique<PngReader>(std::move(file));
}

}  // namespace pixweld::png
