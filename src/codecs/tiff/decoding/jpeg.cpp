// Decompresses JPEG blocks with libjpeg directly. libtiff would hold all of a strip, and can deliver
// subsampled YCbCr only as RGB of the usual coefficients.
#include <algorithm>
#include <array>

#include "codecs/jpeg/error_manager.hpp"
#include "codecs/tiff/decoding/decompressor.hpp"

namespace pixweld::tiff {
namespace {

class JpegDecompressor final : public Decompressor {
public:
    explicit JpegDecompressor(const platform::File& file) : Decompressor(file) {
        errors_.error_exit = [](j_common_ptr codec) { call_back(codec, &JpegDecompressor::throw_error); };
        errors_.emit_message = [](j_common_ptr codec, int level) {
            if (level < 0) call_back(codec, &JpegDecompressor::handle_warning);
        };
        source_.init_source = source_.term_source = [](j_decompress_ptr /*codec*/) {};
        source_.fill_input_buffer = [](j_decompress_ptr codec) -> boolean {
            call_back(codec, &JpegDecompressor::fill);
            return TRUE;
        };
        source_.skip_input_data = [](j_decompress_ptr codec, long count) {
            jpeg_source_mgr& source = *codec->src;
            for (; count > 0; --count, ++source.next_input_byte, --source.bytes_in_buffer) {
                if (source.bytes_in_buffer == 0) source.fill_input_buffer(codec);
            }
        };
        source_.resync_to_restart = jpeg_resync_to_restart;
        progress_.progress_monitor = [](j_common_ptr codec) {
            call_back(codec, &JpegDecompressor::check_scan_count);
        };
        codec_.err = &errors_;
        codec_.client_data = this;
    }

    ~JpegDecompressor() override { jpeg_destroy_decompress(&codec_); }

    void finish() override {
        if (codec_.output_scanline == codec_.output_height)
            errors_.run([this] { jpeg_finish_decompress(&codec_); });
    }

private:
    /// Encoders write about ten scans. Each may cost a pass over the whole block for a few bytes of input.
    static constexpr int max_scans = 100;

    /// Some encoders leave a few bytes after a scan. More mean that the decoder has lost synchronisation.
    static constexpr int max_spare_bytes = 16;

    template <class Pointer>
    static void call_back(Pointer codec, void (JpegDecompressor::*member)()) {
        auto& self = *static_cast<JpegDecompressor*>(codec->client_data);
        self.errors_.run_callback([&] { (self.*member)(); });
    }

    void restart() override {
        const std::vector<std::byte>& tables = layout().jpeg_tables;
        errors_.run([&] {
            // The codec is recreated, so that no block depends on the tables of the one that its thread
            // decoded before.
            jpeg_destroy_decompress(&codec_);
            jpeg_create_decompress(&codec_);
            codec_.src = &source_;
            codec_.progress = &progress_;
            feed(tables);
            if (!tables.empty()) jpeg_read_header(&codec_, FALSE);
            feed({});
            jpeg_read_header(&codec_, TRUE);
        });
        check_size();
        choose_colors();
        errors_.run([this] { jpeg_start_decompress(&codec_); });
    }

    /// Writers may pad a block at the image's edge, or not.
    void check_size() {
        const Grid& grid = layout().grid;
        const std::int64_t across = block().plane > 0 ? layout().coding.ycbcr.across() : 1;
        const std::int64_t down = layout().rows_in_line(block().plane);
        const std::int64_t width =
            std::min(grid.width, grid.image_width - block().index % grid.across * grid.width);
        if (codec_.num_components != grid.channels || codec_.data_precision != 8 ||
            codec_.image_width < divide_up(width, across) || codec_.image_width > round_up(grid.width, 32) ||
            codec_.image_height < divide_up(grid.image_rows(block().row), down) ||
            codec_.image_height > round_up(layout().declared_rows, 32)) {
            fail("its JPEG data is not of the size that the directory states");
        }
        // Each 8x8 pixels take at least one Huffman code, and libjpeg may reserve memory for all at once.
        if (codec_.arith_code == 0 &&
            std::uint64_t{codec_.image_width} * codec_.image_height / 512 > block().extent.size) {
            fail("its data ends early");
        }
    }

    /// PhotometricInterpretation decides what the channels are. But some writers state the colours that they
    /// gave libjpeg rather than those that it stored, which shows in the stream's markers or in its
    /// subsampling.
    void choose_colors() {
        const auto sampling = [this](int n) {
            return codec_.comp_info[n].h_samp_factor * codec_.comp_info[n].v_samp_factor;
        };
        const int photometric = layout().photometric;
        const bool is_ycbcr =
            codec_.num_components == 3 && layout().coding.model == Coding::Model::direct &&
            (photometric == PHOTOMETRIC_YCBCR ||
             (photometric == PHOTOMETRIC_RGB && (codec_.saw_JFIF_marker != 0 || sampling(0) > sampling(1))));
        if (is_ycbcr) {
            codec_.jpeg_color_space = JCS_YCbCr;
            codec_.out_color_space = JCS_RGB;
        } else if (codec_.jpeg_color_space != JCS_YCCK || photometric != PHOTOMETRIC_SEPARATED) {
            codec_.jpeg_color_space = codec_.out_color_space = JCS_UNKNOWN;
        }
    }

    std::size_t produce(std::span<std::byte> bytes) override {
        const auto line = static_cast<std::size_t>(layout().line_size(block().plane));
        const std::size_t decoded = std::size_t{codec_.output_width} * codec_.output_components;
        std::byte* const wider = decoded > line ? row_.reserve(decoded) : nullptr;
        errors_.run([&] {
            for (std::size_t done = 0; done < bytes.size(); done += line) {
                if (codec_.output_scanline == codec_.output_height) break;
                auto* row = reinterpret_cast<JSAMPROW>(wider != nullptr ? wider : &bytes[done]);
                jpeg_read_scanlines(&codec_, &row, 1);
                if (wider != nullptr) std::copy_n(wider, line, &bytes[done]);
            }
        });
        return bytes.size();
    }

    void feed(std::span<const std::byte> input) {
        source_.next_input_byte = reinterpret_cast<const JOCTET*>(input.data());
        source_.bytes_in_buffer = input.size();
    }

    void fill() {
        feed(next_input());
        if (source_.bytes_in_buffer == 0) fail("its data ends early");
    }

    void check_scan_count() {
        if (codec_.input_scan_number > max_scans) fail("it has too many JPEG scans");
    }

    /// libjpeg reports lost data as a mere warning.
    void handle_warning() {
        const int code = errors_.msg_code;
        if (code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM || code == JWRN_NOT_SEQUENTIAL) return;
        if (code != JWRN_EXTRANEOUS_DATA) return throw_error();
        if (codec_.input_scan_number == 0) return;
        if (errors_.msg_parm.i[0] > max_spare_bytes) return throw_error();
        block().repairs->note(block().directory, block().index);
    }

    void throw_error() {
        if (errors_.msg_code == JERR_OUT_OF_MEMORY) throw std::bad_alloc();
        std::array<char, JMSG_LENGTH_MAX> message{};
        errors_.format_message(reinterpret_cast<j_common_ptr>(&codec_), message.data());
        fail(message.data());
    }

    jpeg::ErrorManager errors_{"damaged TIFF"};
    jpeg_source_mgr source_{};
    jpeg_progress_mgr progress_{};
    jpeg_decompress_struct codec_{};
    Buffer row_;  ///< Receives a decoded row that is wider than the block's line.
};

}  // namespace

std::unique_ptr<Decompressor> make_jpeg_decompressor(const platform::File& file) {
    return std::make_unique<JpegDecompressor>(file);
}

}  // namespace pixweld::tiff
