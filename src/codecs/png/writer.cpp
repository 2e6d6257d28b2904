// The Writer of PNG files. Each piece is a sequence of Deflate blocks that ends on a byte boundary and refers
// to nothing before it, so pieces are compressed in parallel and concatenated.
#include <fmt/format.h>
#include <libdeflate.h>
#include <zlib.h>

#include <bit>
#include <bitset>
#include <cstring>
#include <utility>

#include "codecs/fast_deflate.hpp"
#include "codecs/packed_samples.hpp"
#include "codecs/photo/piece_writer.hpp"
#include "codecs/photo/trailer.hpp"
#include "codecs/png/filters.hpp"
#include "codecs/png/metadata.hpp"
#include "codecs/png/png.hpp"

namespace pixweld::png {
namespace {

using photo::big_endian;

/// Pieces are compressed in slices, as a row may be longer than a chunk, or than ISA-L takes at once.
constexpr std::size_t slice_bytes = 16 << 20;

/// The first row of a piece cannot be predicted from above, so even the pieces of a wide image have several
/// rows.
std::int64_t min_rows_of(const Page& page) {
    return std::clamp<std::int64_t>((1 << 20) / static_cast<std::int64_t>(page.row_size()), 1, 8);
}

/// Estimates the number of colours from the hashes of a sample of the pixels. Grey has a lower threshold, as
/// any grey image would fit in a palette.
bool has_few_colors(std::span<const std::uint8_t> pixels, std::size_t pixel_size) {
    const std::size_t stride = (pixels.size() / pixel_size / 1024 | 1) * pixel_size;
    std::bitset<4096> seen;
    for (std::size_t start = 0; start < pixels.size(); start += stride) {
        std::uint32_t hash = 0;
        for (const std::uint8_t byte : pixels.subspan(start, pixel_size)) hash = (hash + byte) * 0x9e3779b1U;
        seen.set(hash >> 20);
    }
    return seen.count() <= (pixel_size < 3 ? 32 : 256);
}

/// Compresses filtered rows into IDAT chunks.
std::string deflate_piece(std::span<std::uint8_t> bytes, bool is_first) {
    constexpr std::string_view zlib_header = "\x78\x01";
    const std::size_t largest = std::min(bytes.size(), slice_bytes);
    const std::size_t capacity = largest + largest / 8 + 1024;
    const Buffer compressed(capacity);

    std::string chunks;
    for (std::size_t done = 0; done < bytes.size(); done += slice_bytes) {
        const std::size_t before = is_first && done == 0 ? zlib_header.size() : 0;
        std::memcpy(compressed.data(), zlib_header.data(), before);
        const std::span slice = bytes.subspan(done, std::min(bytes.size() - done, slice_bytes));
        const std::size_t size = fast_deflate(
            std::as_bytes(slice), {compressed.data() + before, capacity - before}, DeflateFraming::piece);
        if (size == 0) throw FileError("cannot encode the output");
        chunks += make_chunk("IDAT", {reinterpret_cast<const char*>(compressed.data()), before + size});
    }
    return chunks;
}

/// Inserts any PLTE and tRNS among the chunks of `head`: after the colour space chunks, and before those that
/// refer to the palette.
std::string with_palette(std::string_view head, const Header& header) {
    std::string before(file_signature);
    std::string after;
    for (head.remove_prefix(before.size()); !head.empty();) {
        const std::string_view chunk = head.substr(0, photo::number_at(head, 0, 4) + 12);
        const std::string_view type = chunk.substr(4, 4);
        (type == "bKGD" || type == "hIST" ? after : before) += chunk;
        head.remove_prefix(chunk.size());
    }
    return before + (header.palette.empty() ? "" : make_chunk("PLTE", header.palette)) +
           (header.transparency.empty() ? "" : make_chunk("tRNS", header.transparency)) + after;
}

Header header_of(const Page& page) {
    const int channels = page.format.channels;
    Header header{
        .width = page.width, .height = page.height, .depth = page.format.type == SampleType::u16 ? 16 : 8};
    header.color_type =
        page.palette ? Header::indexed + Header::colored
                     : (channels >= 3 ? Header::colored : 0) + (channels % 2 == 0 ? Header::with_alpha : 0);
    if (channels == 1 && (page.maximum == 1 || page.maximum == 3 || page.maximum == 15))
        header.depth = static_cast<int>(std::bit_width(page.maximum));
    for (const double code_value : page.color_key)
        header.transparency += big_endian(std::lround(code_value), 2);
    if (!page.palette) return header;
    for (const auto& entry :
         std::span(*page.palette).first(std::min(page.palette->size(), std::size_t{1} << header.depth))) {
        for (std::size_t color = 0; color < 3; ++color)
            header.palette += static_cast<char>(entry.at(color) >> 8);
        header.transparency += static_cast<char>(entry[3] >> 8);
    }
    header.transparency.resize(header.transparency.find_last_not_of('\xff') + 1);
    return header;
}

class PngWriter final : public photo::PieceWriter {
public:
    PngWriter(Output& output, Page& page, Findings& findings)
        : PieceWriter(page, min_rows_of(page)),
          output_(output),
          header_(header_of(page)),
          trailer_(std::exchange(page.trailer, {})),
          pixel_size_(page.format.pixel_size()),
          line_size_(header_.stored_size(page.width)) {
        head_ = file_signature;
        head_ += make_chunk("IHDR", big_endian(page.width, 4) + big_endian(page.height, 4) +
                                        big_endian(header_.depth, 1) + big_endian(header_.color_type, 1) +
                                        big_endian(0, 3));
        head_ += take_metadata(page, header_, findings);
        head_ = with_palette(head_, header_);
    }

    void commit() override {
        constexpr std::string_view empty_last_block{"\3\0", 2};
        output_.append(
            photo::bytes_of(make_chunk("IDAT", std::string(empty_last_block) + big_endian(checksum_, 4)) +
                            make_chunk("IEND", "")));
        if (trailer_)
            photo::copy_trailer(*trailer_,
                                [this](std::string_view bytes) { output_.append(photo::bytes_of(bytes)); });
        output_.commit();
    }

private:
    Piece encode(std::int64_t index, std::int64_t rows, std::byte* pixels) const override {
        auto* const samples = reinterpret_cast<std::uint8_t*>(pixels);
        if (header_.depth == 16) swap_samples(samples, rows * row_size_, samples);
        if (!header_.palette.empty()) check_indices({samples, rows * row_size_});
        if (header_.depth < 8) pack_samples({pixels, rows * row_size_}, row_size_, 1, header_.depth);
        const std::size_t size = rows * (line_size_ + 1);
        const Buffer filtered(size);
        const std::span lines(reinterpret_cast<std::uint8_t*>(filtered.data()), size);

        const auto attempt = [&](RowFilter filter) {
            for (std::int64_t n = 0; n < rows; ++n) {
                const std::uint8_t* const row = samples + n * line_size_;
                std::uint8_t* const line = &lines[n * (line_size_ + 1)];
                line[0] = static_cast<std::uint8_t>(filter_row(filter, pixel_size_, line_size_, row,
                                                               n > 0 ? row - line_size_ : nullptr, line + 1));
            }
            return Piece{deflate_piece(lines, index == 0), libdeflate_adler32(1, lines.data(), size)};
        };
        // The Average filter evens out a photograph's noise, but would add colours to a drawing. Only a piece
        // that is free of noise, and so compresses well, is worth trying with other filters.
        const bool is_drawing = header_.has(Header::indexed) || header_.depth < 8 ||
                                has_few_colors({samples, rows * line_size_}, pixel_size_);
        Piece best = attempt(is_drawing ? RowFilter::none : RowFilter::average);
        if (!is_drawing && best.bytes.size() > size * 2 / 5) return best;
        const auto improve = [&](RowFilter filter) {
            Piece other = attempt(filter);
            const bool is_better = other.bytes.size() < best.bytes.size();
            if (is_better) best = std::move(other);
            return is_better;
        };
        if (improve(RowFilter::paeth) && !is_drawing) improve(RowFilter::none);
        return best;
    }

    /// Steps that compute on palette indices can produce one that is out of range.
    void check_indices(std::span<const std::uint8_t> indices) const {
        const std::size_t entries = header_.palette.size() / 3;
        if (entries == 256 || std::ranges::max(indices) < entries) return;
        throw FileError(fmt::format("the steps give the index {}, but its palette has {} colours",
                                    std::ranges::max(indices), entries));
    }

    void append(std::int64_t rows, const Piece& piece) override {
        if (!head_.empty()) output_.append(photo::bytes_of(std::exchange(head_, {})));
        output_.append(photo::bytes_of(piece.bytes));
        checksum_ = adler32_combine(checksum_, piece.checksum, static_cast<z_off_t>(rows * (line_size_ + 1)));
    }

    Output& output_;
    const Header header_;
    const std::optional<Trailer> trailer_;
    const std::size_t pixel_size_;
    const std::size_t line_size_;  ///< The bytes of a stored row, without its filter type byte.
    std::string head_;             ///< The chunks before the image data, until they are written.
    std::uint32_t checksum_ = 1;   ///< The Adler-32 of all filtered rows so far.
};

}  // namespace

std::unique_ptr<Writer> open_writer(Output& output, Page page, Findings& findings) {
    const Format& format = page.format;
    if ((format.type != SampleType::u8 && format.type != SampleType::u16) || format.channels > 4)
        throw FileError("PNG cannot hold " + to_string(format));
    return std::make_unique<PngWriter>(output, page, findings);
}

}  // namespace pixweld::png
