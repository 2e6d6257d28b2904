// The Writers of JPEG files.
//
// A baseline JPEG is encoded in pieces, each as a separate image with the standard Huffman tables. Their
// scans are then joined as the restart intervals of one image, under the first piece's header. A progressive
// JPEG is encoded whole.
#include <fmt/format.h>

#include <utility>

#include "codecs/jpeg/appended_data.hpp"
#include "codecs/jpeg/error_manager.hpp"
#include "codecs/jpeg/jpeg.hpp"
#include "codecs/photo/piece_writer.hpp"
#include "core/numbers.hpp"

namespace pixweld::jpeg {
namespace {

struct Settings {
    explicit Settings(const Page& page)
        : width(page.width), channels(page.format.channels), quality(page.storage.quality) {}

    /// The side of an MCU (minimum coded unit) in pixels. Chroma is not subsampled at a high quality.
    int mcu_side() const { return channels == 3 && quality < 90 ? 2 * DCTSIZE : DCTSIZE; }

    std::int64_t width;
    int channels;
    int quality;
};

/// A libjpeg compressor that writes to `bytes`, which grow as needed unless `drain` is set to consume them.
struct Encoder : jpeg_compress_struct {
    explicit Encoder(std::size_t initial_size) : jpeg_compress_struct{}, bytes(initial_size, '\0') {
        err = &errors;
        destination.next_output_byte = reinterpret_cast<JOCTET*>(bytes.data());
        destination.free_in_buffer = bytes.size();
        destination.init_destination = destination.term_destination = [](j_compress_ptr /*codec*/) {};
        destination.empty_output_buffer = [](j_compress_ptr codec) -> boolean {
            auto* const encoder = static_cast<Encoder*>(codec);
            encoder->errors.run_callback([encoder] { encoder->make_room(); });
            return TRUE;
        };
    }
    ~Encoder() { jpeg_destroy_compress(this); }

    void make_room() {
        const std::size_t size = bytes.size();
        drain ? drain(bytes) : bytes.resize(2 * size);
        destination.next_output_byte = reinterpret_cast<JOCTET*>(&bytes[bytes.size() - size]);
        destination.free_in_buffer = size;
    }

    // These two functions call libjpeg, and so must run inside `errors.run`.
    void configure(const Settings& settings, std::int64_t rows) {
        jpeg_create_compress(this);
        dest = &destination;
        image_width = settings.width;
        image_height = rows;
        input_components = settings.channels;
        in_color_space = settings.channels == 1 ? JCS_GRAYSCALE : settings.channels == 3 ? JCS_RGB : JCS_CMYK;
        jpeg_set_defaults(this);
        jpeg_set_quality(this, settings.quality, TRUE);
        comp_info[0].h_samp_factor = comp_info[0].v_samp_factor = settings.mcu_side() / DCTSIZE;
        write_JFIF_header = FALSE;
    }

    void write_rows(std::int64_t rows, std::byte* pixels) {
        const std::size_t row_size = std::size_t{image_width} * input_components;
        // CMYK is stored inverted, as the Adobe APP14 segment that libjpeg writes for it declares.
        if (input_components == 4) photo::invert({pixels, rows * row_size});
        for (std::int64_t n = 0; n < rows; ++n) {
            auto* row = reinterpret_cast<JSAMPROW>(pixels + n * row_size);
            jpeg_write_scanlines(this, &row, 1);
        }
    }

    ErrorManager errors{"cannot encode the output"};
    jpeg_destination_mgr destination{};
    std::string bytes;
    std::function<void(std::string_view)> drain;
};

class ProgressiveWriter final : public Writer {
public:
    ProgressiveWriter(Output& output, Page& page, Findings& findings)
        : settings_(page), height_(page.height), file_(output, page, findings), encoder_(64 << 10) {
        // OutputFile has already written the SOI marker.
        encoder_.drain = [this, skipped = std::size_t{2}](std::string_view bytes) mutable {
            file_.append(bytes.substr(std::exchange(skipped, 0)));
        };
    }

    std::int64_t row_multiple(std::size_t /*page*/) const override { return 1; }

    /// Every scan visits the coefficients of the whole image, so libjpeg holds them all.
    std::uint64_t memory_for(std::size_t /*page*/) const override {
        const int side = settings_.mcu_side();
        const std::int64_t width = round_up(settings_.width, side);
        const std::int64_t blocks_in_mcu = side * side / DCTSIZE2 + settings_.channels - 1;
        return width / side * divide_up(height_, side) * blocks_in_mcu * sizeof(JBLOCK) +
               2 * width * side * settings_.channels;
    }

    void write(std::size_t /*page*/, std::int64_t first_row, std::int64_t rows, std::byte* pixels) override {
        const bool is_last = first_row + rows == height_;
        encoder_.errors.run([&] {
            if (first_row == 0) {
                encoder_.configure(settings_, height_);
                jpeg_simple_progression(&encoder_);
                jpeg_start_compress(&encoder_, TRUE);
            }
            encoder_.write_rows(rows, pixels);
            if (is_last) jpeg_finish_compress(&encoder_);
        });
        if (is_last)
            encoder_.drain(
                {encoder_.bytes.data(), encoder_.bytes.size() - encoder_.destination.free_in_buffer});
    }

    void commit() override { file_.commit(); }

private:
    const Settings settings_;
    const std::int64_t height_;
    OutputFile file_;
    Encoder encoder_;
};

class BaselineWriter final : public photo::PieceWriter {
public:
    BaselineWriter(Output& output, Page& page, Findings& findings)
        : PieceWriter(page, Settings(page).mcu_side()), settings_(page), file_(output, page, findings) {}

    void commit() override { file_.commit(); }

private:
    Piece encode(std::int64_t index, std::int64_t rows, std::byte* pixels) const override {
        Encoder encoder(rows * row_size_ / 2 + 1024);
        encoder.errors.run([&] {
            encoder.configure(settings_, rows);
            const int side = settings_.mcu_side();
            if (pieces_ > 1)
                encoder.restart_interval = divide_up(settings_.width, side) * (piece_rows_ / side);
            jpeg_start_compress(&encoder, TRUE);
            encoder.write_rows(rows, pixels);
            jpeg_finish_compress(&encoder);
        });

        std::string& bytes = encoder.bytes;
        bytes.resize(bytes.size() - encoder.destination.free_in_buffer);
        // The EOI marker of every piece but the last becomes the next restart marker.
        if (index + 1 < pieces_) bytes.back() = static_cast<char>(rst0_marker + index % 8);
        // Finds the end of the piece's headers, and puts the height of the whole image into their SOF
        // segment.
        std::size_t end = 2;
        for (unsigned marker = 0; marker != sos_marker; end += 2 + photo::number_at(bytes, end + 2, 2)) {
            marker = photo::number_at(bytes, end + 1, 1);
            if (marker == sof0_marker) bytes.replace(end + 5, 2, photo::big_endian(height_, 2));
        }
        // The first piece loses only its SOI marker, which OutputFile writes. The others lose all headers.
        bytes.erase(0, index == 0 ? 2 : end);
        return {std::move(bytes)};
    }

    void append(std::int64_t /*rows*/, const Piece& piece) override { file_.append(piece.bytes); }

    const Settings settings_;
    OutputFile file_;
};

}  // namespace

std::unique_ptr<Writer> open_writer(Output& output, Page page, Findings& findings) {
    const Format& format = page.format;
    if (format.type != SampleType::u8 || format.channels == 2 || format.channels > 4)
        throw FileError("JPEG cannot hold " + to_string(format));
    if (std::max(page.width, page.height) > JPEG_MAX_DIMENSION) {
        throw FileError(fmt::format(
            "JPEG cannot hold {}x{}, as its sides are at most {}; use `--format png` or `--format tif`",
            page.width, page.height, JPEG_MAX_DIMENSION));
    }
    if (page.storage.progressive) return std::make_unique<ProgressiveWriter>(output, page, findings);
    return std::make_unique<BaselineWriter>(output, page, findings);
}

}  // namespace pixweld::jpeg
