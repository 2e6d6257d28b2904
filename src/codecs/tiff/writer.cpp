#include <array>
#include <map>
#include <mutex>
#include <numeric>
#include <set>

#include "codecs/exif/harvest.hpp"
#include "codecs/tiff/handle.hpp"
#include "codecs/tiff/ledger.hpp"
#include "codecs/tiff/page_encoder.hpp"
#include "codecs/tiff/tiff.hpp"
#include "core/formats.hpp"

namespace pixweld::tiff {
namespace {

bool is_for_bilevel(int codec) {
    return (codec >= COMPRESSION_CCITTRLE && codec <= COMPRESSION_CCITTFAX4) ||
           codec == COMPRESSION_CCITTRLEW || codec == COMPRESSION_JBIG;
}

/// Settles how `page` is stored: as it was read, unless the user has chosen or that would lose samples.
void choose_storage(Page& page) {
    Storage& storage = page.storage;
    const int read_codec = storage.codec;
    if (storage.compression) {
        constexpr std::array codecs = {COMPRESSION_NONE, COMPRESSION_LZW, COMPRESSION_ADOBE_DEFLATE,
                                       COMPRESSION_ZSTD};
        storage.codec = codecs.at(static_cast<std::size_t>(*storage.compression));
    } else if (read_codec != COMPRESSION_NONE && read_codec != COMPRESSION_PACKBITS &&
               !has_predictor(read_codec)) {
        storage.codec = COMPRESSION_ADOBE_DEFLATE;
    }
    const bool would_gain = !is_float(page.format.type) && !is_for_bilevel(read_codec);
    // Readers have no predictor for packed samples.
    storage.predicted = has_predictor(storage.codec) && page.format.bits % 8 == 0 &&
                        (storage.predicted || (storage.codec != read_codec && would_gain));
    storage.planar = storage.planar && page.format.channels > 1;

    // A large tile is mostly padding after a crop.
    const auto settle = [](std::int64_t& side, std::int64_t of_image) {
        constexpr std::int64_t largest_usual = 1024;
        side = round_up(std::min(side, std::max(of_image, largest_usual)), 16);
    };
    settle(storage.tile_width, page.width);
    settle(storage.tile_height, page.height);
}

/// Drops what TIFF cannot say about `page`.
void fit_to_tiff(Page& page, Findings& findings) {
    Format& format = page.format;
    const int alpha = alpha_index(format);
    if (alpha == 0) {
        findings.warn("TIFF cannot mark the first channel as alpha, so it is written as an ordinary one");
        format.alpha = Alpha::none;
    }
    const auto starts_with_colors = [&](int count) {
        return format.channels >= count && (alpha <= 0 || alpha >= count);
    };
    page.rgb = page.rgb && starts_with_colors(3);
    format.cmyk = format.cmyk && starts_with_colors(4);
    page.exif.states_siting = false;
    drop_unwritten({.png_chunks = std::move(page.png_chunks),
                    .jpeg_segments = std::move(page.jpeg_segments),
                    .pfm_scale = page.pfm_scale},
                   findings);
}

/// Calls `use` with each row of blocks that the rows touch: its number, how many of its rows come before
/// them, how many are among them, and the first of those.
template <class Use>
void for_block_rows(const Grid& grid, std::int64_t first_row, std::int64_t rows, std::byte* pixels, Use use) {
    for (std::int64_t row = first_row, count = 0; row < first_row + rows; row += count) {
        count = std::min(grid.height - row % grid.height, first_row + rows - row);
        use(row / grid.height, row % grid.height, count, pixels + (row - first_row) * grid.image_row_size());
    }
}

/// Uncompressed rows go straight to places that are known beforehand. Compressed rows of blocks are encoded
/// by the thread that completes them, and appended in order.
class TiffWriter final : public Writer {
public:
    TiffWriter(Output& output, std::vector<PageEncoder> encoders, std::vector<Page> pages, Findings& findings)
        : output_(output),
          encoders_(std::move(encoders)),
          ledger_(output.file(), std::move(pages), findings) {}

    std::int64_t row_multiple(std::size_t page) const override {
        const PageEncoder& encoder = encoders_[page];
        return encoder.compresses() || !encoder.grid().holds_rows() ? encoder.grid().height : 1;
    }

    std::uint64_t memory_for(std::size_t page) const override {
        const Grid& grid = encoders_[page].grid();
        const std::int64_t block = grid.holds_rows() ? 0 : grid.height * grid.row_size();
        // A row of blocks is gathered while the one before it, and its result, are in the works.
        const std::int64_t rows =
            encoders_[page].compresses() ? std::min<std::int64_t>(grid.down + 1, 3) * grid.image_rows(0) : 0;
        return static_cast<std::uint64_t>(block + rows * grid.image_row_size());
    }

    void prepare(std::size_t page, std::int64_t first_row, std::int64_t rows, std::byte* pixels) override {
        if (!encoders_[page].compresses()) return;
        encode(page, first_row, rows, pixels);
        const std::lock_guard lock(mutex_);
        prepared_.emplace(page, first_row);
    }

    void write(std::size_t page, std::int64_t first_row, std::int64_t rows, std::byte* pixels) override {
        const PageEncoder& encoder = encoders_[page];
        if (first_row == 0) begin_image(page);
        if (encoder.compresses()) {
            if (take(prepared_, {page, first_row}).empty()) encode(page, first_row, rows, pixels);
            for_block_rows(
                encoder.grid(), first_row, rows, pixels,
                [&](std::int64_t row, std::int64_t before, std::int64_t count, std::byte* /*part*/) {
                    if (before + count == encoder.grid().image_rows(row)) append(page, row);
                });
        } else {
            write_plain(encoder, first_row, rows, pixels);
        }
        if (first_row + rows == encoder.grid().image_height) ledger_.add(std::move(image_));
    }

    void commit() override {
        ledger_.finish();
        output_.commit();
    }

private:
    using Place = std::pair<std::size_t, std::int64_t>;  ///< A page, and a row of pixels or of blocks.

    struct Gathered {
        Buffer pixels;
        std::int64_t rows = 0;
    };

    template <class Places>
    typename Places::node_type take(Places& places, const Place& place) {
        const std::lock_guard lock(mutex_);
        return places.extract(place);
    }

    void begin_image(std::size_t page) {
        const PageEncoder& encoder = encoders_[page];
        const Grid& grid = encoder.grid();
        const auto blocks = static_cast<std::size_t>(grid.planes * grid.down * grid.across);
        if (blocks > max_extent) throw FileError("the result is past the limit of 2^31 - 1 strips or tiles");
        image_ = {page, std::vector<std::uint64_t>(blocks), std::vector<std::uint64_t>(blocks)};
        for (std::size_t n = 0; n < blocks && !encoder.compresses(); ++n) {
            const std::int64_t rows =
                grid.tiled ? grid.height : grid.image_rows(static_cast<std::int64_t>(n) % grid.down);
            image_.sizes[n] = static_cast<std::uint64_t>(rows * encoder.packed_row_size());
            image_.offsets[n] = ledger_.claim(image_.sizes[n]);
        }
    }

    /// The padding below the last tiles is never written, and so is zero.
    void write_plain(const PageEncoder& encoder, std::int64_t first_row, std::int64_t rows,
                     std::byte* pixels) {
        const Grid& grid = encoder.grid();
        const auto write_part = [&](std::int64_t row, std::int64_t before, std::int64_t count,
                                    std::byte* part) {
            const auto skipped = static_cast<std::uint64_t>(before * encoder.packed_row_size());
            for (int plane = 0; plane < grid.planes; ++plane) {
                for (std::int64_t column = 0; column < grid.across; ++column) {
                    output_.file().write(image_.offsets[grid.index(plane, row, column)] + skipped,
                                         encoder.cut(part, plane, column, count, count, spare_));
                }
            }
        };
        if (grid.holds_rows()) return write_part(0, first_row, rows, pixels);
        for_block_rows(grid, first_row, rows, pixels, write_part);
    }

    void encode(std::size_t page, std::int64_t first_row, std::int64_t rows, std::byte* pixels) {
        const Grid& grid = encoders_[page].grid();
        for_block_rows(grid, first_row, rows, pixels,
                       [&](std::int64_t row, std::int64_t before, std::int64_t count, std::byte* part) {
                           Buffer whole;
                           if (count < grid.image_rows(row)) {
                               whole = gather({page, row}, before, count, part);
                               part = whole.data();
                           }
                           if (part == nullptr) return;
                           EncodedRow encoded = encoders_[page].encode(row, part);
                           const std::lock_guard lock(mutex_);
                           encoded_.emplace(Place(page, row), std::move(encoded));
                       });
    }

    /// Adds to a row of blocks that comes in parts, and returns it if that makes it whole.
    Buffer gather(const Place& place, std::int64_t before, std::int64_t count, const std::byte* part) {
        const Grid& grid = encoders_[place.first].grid();
        const std::int64_t all = grid.image_rows(place.second);
        const std::lock_guard lock(mutex_);
        Gathered& gathered = gathered_[place];
        gathered.pixels.reserve(static_cast<std::size_t>(all * grid.image_row_size()));
        std::copy_n(part, count * grid.image_row_size(),
                    gathered.pixels.data() + before * grid.image_row_size());
        gathered.rows += count;
        return gathered.rows == all ? std::move(gathered_.extract(place).mapped().pixels) : Buffer();
    }

    void append(std::size_t page, std::int64_t row) {
        const Grid& grid = encoders_[page].grid();
        const EncodedRow encoded = std::move(take(encoded_, {page, row}).mapped());
        const std::size_t total = std::reduce(encoded.sizes.begin(), encoded.sizes.end());
        std::uint64_t offset = ledger_.claim(total);
        output_.file().write(offset, {encoded.bytes.data(), total});
        auto size = encoded.sizes.begin();
        for (int plane = 0; plane < grid.planes; ++plane) {
            for (std::int64_t column = 0; column < grid.across; ++column, offset += *size++) {
                image_.offsets[grid.index(plane, row, column)] = offset;
                image_.sizes[grid.index(plane, row, column)] = *size;
            }
        }
    }

    Output& output_;
    const std::vector<PageEncoder> encoders_;
    Ledger ledger_;
    Ledger::Image image_;
    Buffer spare_;

    std::mutex mutex_;
    std::set<Place> prepared_;  ///< The first rows of bands that are not written yet.
    std::map<Place, Gathered> gathered_;
    std::map<Place, EncodedRow> encoded_;
};

}  // namespace

std::unique_ptr<Writer> open_writer(Output& output, std::vector<Page> pages, Findings& findings) {
    std::vector<PageEncoder> encoders;
    encoders.reserve(pages.size());
    for (Page& page : pages) {
        choose_storage(page);
        fit_to_tiff(page, findings);
        const PageEncoder& encoder = encoders.emplace_back(page);
        page.tags = exif::stored_tags(std::move(page.tags), page.exif);
        page.tags.insert(page.tags.end(), encoder.tags().begin(), encoder.tags().end());
        if (page.nodata) page.tags.emplace_back(Tag{Tag::gdal_nodata, Tag::text}).set_string(*page.nodata);
    }
    return std::make_unique<TiffWriter>(output, std::move(encoders), std::move(pages), findings);
}

}  // namespace pixweld::tiff
