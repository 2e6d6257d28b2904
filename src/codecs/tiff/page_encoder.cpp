#include "codecs/tiff/page_encoder.hpp"

#include <tiff.h>

#include <cstring>

#include "codecs/exif/directories.hpp"
#include "codecs/tiff/compressors.hpp"
#include "core/formats.hpp"

namespace pixweld::tiff {
namespace {

/// A compressed strip is small enough that a band of a shrunken image has a whole one.
std::int64_t strip_height_for(const Page& page) {
    const std::size_t bytes = page.storage.codec == COMPRESSION_NONE ? 128 << 10 : 64 << 10;
    return static_cast<std::int64_t>(fitting(bytes, page.row_size()));
}

std::vector<std::uint16_t> extra_samples_of(const Page& page) {
    const int first = page.format.cmyk ? 4 : page.rgb ? 3 : 1;
    std::vector<std::uint16_t> kinds(static_cast<std::size_t>(page.format.channels - first),
                                     EXTRASAMPLE_UNSPECIFIED);
    if (page.format.alpha != Alpha::none) {
        kinds[alpha_index(page.format) - first] =
            page.format.alpha == Alpha::straight ? EXTRASAMPLE_UNASSALPHA : EXTRASAMPLE_ASSOCALPHA;
    }
    return kinds;
}

/// Takes from each sample the one that lies `distance` bytes before it.
template <class Integer>
void subtract_earlier(std::span<std::byte> row, std::size_t distance) {
    // From the end, so that what is subtracted is still unchanged; in pieces of a fixed size, which become
    // vector instructions.
    std::size_t end = row.size();
    const auto subtract = [&]<std::size_t Size>(std::array<Integer, Size> later) {
        std::array<Integer, Size> earlier;
        for (; end >= distance + sizeof later; end -= sizeof later) {
            std::byte* const piece = &row[end - sizeof later];
            std::memcpy(later.data(), piece, sizeof later);
            std::memcpy(earlier.data(), piece - distance, sizeof later);
            for (std::size_t n = 0; n < Size; ++n) later[n] -= earlier[n];
            std::memcpy(piece, later.data(), sizeof later);
        }
    };
    subtract(std::array<Integer, 16 / sizeof(Integer)>{});
    subtract(std::array<Integer, 1>{});
}

/// All the most significant bytes of a row come first, then all the next, and so on.
void group_bytes(std::span<std::byte> row, std::size_t size, Buffer& spare) {
    const std::byte* const samples = spare.reserve(row.size());
    std::ranges::copy(row, spare.data());
    const std::size_t count = row.size() / size;
    for (std::size_t part = 0; part < size; ++part) {
        for (std::size_t n = 0; n < count; ++n) row[part * count + n] = samples[n * size + size - 1 - part];
    }
}

/// Most significant bit first, and each row starts a byte. Returns the new end.
std::byte* pack_rows(std::span<std::byte> rows, std::size_t row_size, int bits) {
    const std::uint32_t largest = (1U << bits) - 1;
    std::byte* next = rows.data();
    for (; !rows.empty(); rows = rows.subspan(row_size)) {
        std::uint32_t pending = 0;
        int count = 0;
        for (std::size_t n = 0; n < row_size; n += 2) {
            std::uint16_t code = 0;
            std::memcpy(&code, &rows[n], sizeof code);
            pending = pending << bits | std::min<std::uint32_t>(code, largest);
            for (count += bits; count >= 8; count -= 8)
                *next++ = static_cast<std::byte>(pending >> (count - 8));
        }
        if (count > 0) *next++ = static_cast<std::byte>(pending << (8 - count));
    }
    return next;
}

}  // namespace

PageEncoder::PageEncoder(const Page& page)
    : grid_(page, strip_height_for(page)),
      codec_(page.storage.codec),
      predictor_(!page.storage.predicted      ? PREDICTOR_NONE
                 : is_float(page.format.type) ? PREDICTOR_FLOATINGPOINT
                                              : PREDICTOR_HORIZONTAL),
      bits_(page.format.bits > 0 ? page.format.bits : static_cast<int>(8 * size_of(page.format.type))) {
    const auto add_long = [this](std::uint32_t number, std::int64_t value) {
        tags_.push_back(exif::tag_of(number, Tag::longs, std::vector{static_cast<std::uint32_t>(value)}));
    };
    const auto add_shorts = [this](std::uint32_t number, int value, int count = 1) {
        const std::vector values(static_cast<std::size_t>(count), static_cast<std::uint16_t>(value));
        tags_.push_back(exif::tag_of(number, Tag::shorts, values));
    };
    const Format& format = page.format;
    const SampleType type = format.type;
    add_long(TIFFTAG_IMAGEWIDTH, page.width);
    add_long(TIFFTAG_IMAGELENGTH, page.height);
    add_shorts(TIFFTAG_SAMPLESPERPIXEL, format.channels);
    add_shorts(TIFFTAG_BITSPERSAMPLE, bits_, format.channels);
    add_shorts(TIFFTAG_SAMPLEFORMAT,
               is_float(type)            ? SAMPLEFORMAT_IEEEFP
               : is_signed_integer(type) ? SAMPLEFORMAT_INT
                                         : SAMPLEFORMAT_UINT,
               format.channels);
    add_shorts(TIFFTAG_PHOTOMETRIC, format.cmyk ? PHOTOMETRIC_SEPARATED
                                    : page.rgb  ? PHOTOMETRIC_RGB
                                                : PHOTOMETRIC_MINISBLACK);
    if (format.cmyk) add_shorts(TIFFTAG_INKSET, INKSET_CMYK);
    if (const std::vector extras = extra_samples_of(page); !extras.empty())
        tags_.push_back(exif::tag_of(TIFFTAG_EXTRASAMPLES, Tag::shorts, extras));
    add_shorts(TIFFTAG_PLANARCONFIG, page.storage.planar ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG);
    add_shorts(TIFFTAG_COMPRESSION, codec_);
    if (predictor_ != PREDICTOR_NONE) add_shorts(TIFFTAG_PREDICTOR, predictor_);
    if (grid_.tiled) add_long(TIFFTAG_TILEWIDTH, grid_.width);
    add_long(grid_.tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, grid_.height);
}

bool PageEncoder::compresses() const { return codec_ != COMPRESSION_NONE; }

std::int64_t PageEncoder::packed_row_size() const {
    return divide_up(grid_.width * grid_.channels * bits_, 8);
}

std::span<std::byte> PageEncoder::cut(std::byte* pixels, int plane, std::int64_t column, std::int64_t rows,
                                      std::int64_t padded_rows, Buffer& spare) const {
    const auto size = static_cast<std::size_t>(padded_rows * grid_.row_size());
    const std::span block(grid_.holds_rows() ? pixels : spare.reserve(size), size);
    if (!grid_.holds_rows()) {
        if (rows < padded_rows || (column + 1) * grid_.width > grid_.image_width)
            std::memset(block.data(), 0, size);
        grid_.from_image(pixels, plane, column, rows, block.data());
    }
    if (bits_ % 8 == 0) return block;
    return {block.data(), pack_rows(block, static_cast<std::size_t>(grid_.row_size()), bits_)};
}

void PageEncoder::predict(std::span<std::byte> block) const {
    const auto row_size = static_cast<std::size_t>(grid_.row_size());
    const auto size = static_cast<std::size_t>(predictor_ == PREDICTOR_HORIZONTAL ? grid_.sample_size : 1);
    const auto subtract = size == 1   ? subtract_earlier<std::uint8_t>
                          : size == 2 ? subtract_earlier<std::uint16_t>
                                      : subtract_earlier<std::uint32_t>;
    Buffer spare;
    for (; !block.empty(); block = block.subspan(row_size)) {
        if (predictor_ == PREDICTOR_FLOATINGPOINT)
            group_bytes(block.first(row_size), static_cast<std::size_t>(grid_.sample_size), spare);
        subtract(block.first(row_size), size * static_cast<std::size_t>(grid_.channels));
    }
}

EncodedRow PageEncoder::encode(std::int64_t row, std::byte* pixels) const {
    const std::int64_t rows = grid_.image_rows(row);
    const std::int64_t padded_rows = grid_.tiled ? grid_.height : rows;
    const std::size_t bound =
        compressed_bound(codec_, static_cast<std::size_t>(padded_rows * packed_row_size()));
    EncodedRow encoded{Buffer(bound * static_cast<std::size_t>(grid_.planes * grid_.across))};
    std::byte* next = encoded.bytes.data();
    Buffer spare;
    for (int plane = 0; plane < grid_.planes; ++plane) {
        for (std::int64_t column = 0; column < grid_.across; ++column) {
            const std::span block = cut(pixels, plane, column, rows, padded_rows, spare);
            if (predictor_ != PREDICTOR_NONE) predict(block);
            encoded.sizes.push_back(
                compress_block(codec_, block, static_cast<std::size_t>(packed_row_size()), {next, bound}));
            next += encoded.sizes.back();
        }
    }
    return encoded;
}

}  // namespace pixweld::tiff
