// Each piece is encoded as an image of its own, with the standard tables. Their scans are then the restart
// intervals of one image, under the first one's header.
#include <fmt/format.h>

#include <utility>

#include "codecs/jpeg/jpeg.hpp"
#include "codecs/jpeg/library.hpp"
#include "codecs/jpeg/metadata.hpp"
#include "codecs/photo/piece_writer.hpp"
#include "core/numbers.hpp"

namespace pixweld::jpeg {
namespace {

/// Whoever asks for a high quality does not want the colour at half the resolution.
int unit_side_of(const Page& page) {
    return page.format.channels == 3 && page.storage.quality < 90 ? 2 * DCTSIZE : DCTSIZE;
}

/// It writes to `bytes`.
struct Encoder : jpeg_compress_struct {
    explicit Encoder(std::size_t room) : jpeg_compress_struct{}, bytes(room, '\0') {
        err = &errors;
        destination.next_output_byte = reinterpret_cast<JOCTET*>(bytes.data());
        destination.free_in_buffer = bytes.size();
        destination.init_destination = destination.term_destination = [](j_compress_ptr /*codec*/) {};
        destination.empty_output_buffer = [](j_compress_ptr codec) -> boolean {
            auto* const encoder = static_cast<Encoder*>(codec);
            encoder->errors.relay([encoder] { encoder->grow(); });
            return TRUE;
        };
    }
    ~Encoder() { jpeg_destroy_compress(this); }

    void grow() {
        const std::size_t full = bytes.size();
        bytes.resize(2 * full);
        destination.next_output_byte = reinterpret_cast<JOCTET*>(&bytes[full]);
        destination.free_in_buffer = full;
    }

    Errors errors{"cannot encode the output"};
    jpeg_destination_mgr destination{};
    std::string bytes;
};

class JpegWriter final : public photo::PieceWriter {
public:
    JpegWriter(Output& output, Page& page, Findings& findings)
        : PieceWriter(page, unit_side_of(page)),
          output_(output),
          width_(page.width),
          channels_(page.format.channels),
          quality_(page.storage.quality),
          unit_side_(unit_side_of(page)),
          head_(make_marker(image_start) + take_metadata(page, findings)) {}

    void commit() override { output_.commit(); }

private:
    void configure(Encoder& encoder, std::int64_t rows) const {
        jpeg_create_compress(&encoder);
        encoder.dest = &encoder.destination;
        encoder.image_width = width_;
        encoder.image_height = rows;
        encoder.input_components = channels_;
        encoder.in_color_space = channels_ == 1 ? JCS_GRAYSCALE : channels_ == 3 ? JCS_RGB : JCS_CMYK;
        jpeg_set_defaults(&encoder);
        jpeg_set_quality(&encoder, quality_, TRUE);
        encoder.comp_info[0].h_samp_factor = encoder.comp_info[0].v_samp_factor = unit_side_ / DCTSIZE;
        encoder.write_JFIF_header = FALSE;
        if (pieces_ > 1)
            encoder.restart_interval = divide_up(width_, unit_side_) * (piece_rows_ / unit_side_);
    }

    Piece encode(std::int64_t index, std::int64_t rows, std::byte* pixels) const override {
        // As Adobe's marker, which libjpeg writes for CMYK, promises.
        if (channels_ == 4) photo::invert({pixels, rows * row_size_});
        Encoder encoder(rows * row_size_ / 2 + 1024);
        encoder.errors.run([&] {
            configure(encoder, rows);
            jpeg_start_compress(&encoder, TRUE);
            for (std::int64_t n = 0; n < rows; ++n) {
                auto* row = reinterpret_cast<JSAMPROW>(pixels + n * row_size_);
                jpeg_write_scanlines(&encoder, &row, 1);
            }
            jpeg_finish_compress(&encoder);
        });

        std::string& bytes = encoder.bytes;
        bytes.resize(bytes.size() - encoder.destination.free_in_buffer);
        if (index + 1 < pieces_) bytes.back() = static_cast<char>(first_restart + index % 8);
        std::size_t end = 2;
        for (unsigned marker = 0; marker != scan_start; end += 2 + photo::number_at(bytes, end + 2, 2)) {
            marker = photo::number_at(bytes, end + 1, 1);
            if (marker == baseline_frame) bytes.replace(end + 5, 2, photo::big_endian(height_, 2));
        }
        bytes.erase(0, index == 0 ? 2 : end);
        return {std::move(bytes)};
    }

    void append(std::int64_t /*rows*/, const Piece& piece) override {
        if (!head_.empty()) output_.append(photo::bytes_of(std::exchange(head_, {})));
        output_.append(photo::bytes_of(piece.bytes));
    }

    Output& output_;
    const std::int64_t width_;
    const int channels_;
    const int quality_;
    const int unit_side_;  ///< Of the square of pixels that is coded together.
    std::string head_;     ///< What comes before the first piece, until it is written.
};

}  // namespace

std::unique_ptr<Writer> open_writer(Output& output, Page page, Findings& findings) {
    const Format& format = page.format;
    if (format.type != SampleType::u8 || format.channels == 2 || format.channels > 4)
        throw FileError("JPEG cannot hold " + to_string(format));
    if (std::max(page.width, page.height) > JPEG_MAX_DIMENSION) {
        throw FileError(
            fmt::format("JPEG cannot hold {}x{}, as its sides are at most {}: use --format png or tif",
                        page.width, page.height, JPEG_MAX_DIMENSION));
    }
    return std::make_unique<JpegWriter>(output, page, findings);
}

}  // namespace pixweld::jpeg
