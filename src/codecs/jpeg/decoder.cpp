#include "codecs/jpeg/decoder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "codecs/photo/bytes.hpp"
#include "pixweld/error.hpp"

namespace pixweld::jpeg {
namespace {

/// Encoders write about ten scans. Each may cost a pass over the whole image for a few bytes of input.
constexpr int max_scans = 500;

}  // namespace

template <class Pointer, class... Arguments>
void Decoder::call_back(Pointer codec, void (Decoder::*member)(Arguments...), Arguments... arguments) {
    Decoder& decoder = *static_cast<Decoder*>(codec->client_data);
    decoder.errors_.run_callback([&] { (decoder.*member)(arguments...); });
}

Decoder::Decoder(const platform::File& file, bool has_end, Findings& repairs)
    : file_(file), has_end_(has_end), repairs_(repairs) {
    errors_.emit_message = [](j_common_ptr codec, int level) {
        if (level < 0) call_back(codec, &Decoder::handle_warning);
    };
    source_.init_source = source_.term_source = [](j_decompress_ptr /*codec*/) {};
    source_.fill_input_buffer = [](j_decompress_ptr codec) -> boolean {
        call_back(codec, &Decoder::fill);
        return TRUE;
    };
    source_.skip_input_data = [](j_decompress_ptr codec, long count) {
        call_back(codec, &Decoder::skip, count);
    };
    source_.resync_to_restart = jpeg_resync_to_restart;
    progress_.progress_monitor = [](j_common_ptr codec) { call_back(codec, &Decoder::check_scan_count); };

    codec_.err = &errors_;
    codec_.client_data = this;
    errors_.run([this] {
        jpeg_create_decompress(&codec_);
        codec_.src = &source_;
        codec_.progress = &progress_;
        jpeg_read_header(&codec_, TRUE);
        has_multiple_scans_ = jpeg_has_multiple_scans(&codec_) != 0;
    });
}

std::uint64_t Decoder::blocks() const {
    std::uint64_t count = 0;
    for (const jpeg_component_info& channel : std::span(codec_.comp_info, codec_.num_components))
        count += std::uint64_t{channel.width_in_blocks} * channel.height_in_blocks;
    return count;
}

std::uint64_t Decoder::memory() const {
    // libjpeg holds a row of blocks, a row of context on either side, and one upsampled row.
    const std::uint64_t rows = (DCTSIZE + 3) * codec_.max_v_samp_factor;
    return rows * codec_.image_width * codec_.num_components +
           (has_multiple_scans_ ? blocks() * sizeof(JBLOCK) : 0);
}

void Decoder::read_row(std::byte* pixels) {
    if (next_row() == 0) start();
    errors_.run([&] {
        auto* row = reinterpret_cast<JSAMPROW>(pixels);
        jpeg_read_scanlines(&codec_, &row, 1);
    });
    // Adobe's programs store CMYK inverted, and mark such files with an APP14 segment.
    if (codec_.num_components == 4 && codec_.saw_Adobe_marker != 0)
        photo::invert({pixels, std::size_t{4} * codec_.image_width});
    if (next_row() == codec_.image_height) finish();
}

void Decoder::finish() {
    if (has_end_ || has_multiple_scans_) return errors_.run([this] { jpeg_finish_decompress(&codec_); });
    // A file that was cut short and then padded, as by a download, decodes to its end without an error.
    const std::uint64_t end = offset_ - source_.bytes_in_buffer;
    const std::size_t size = std::min<std::uint64_t>(end, 32);
    photo::Cursor cursor(file_, end - size, 0);
    const std::string_view last = cursor.take(size);
    if (last.find_first_not_of(last.front()) == std::string_view::npos) photo::throw_truncated();
    repairs_.lose(
        "no marker ends its image, so the last rows may be damaged and the data after them is not kept");
}

void Decoder::start() {
    errors_.run([this] { jpeg_start_decompress(&codec_); });
    for (int n = 0; n < codec_.num_components; ++n) {
        if (codec_.comp_info[n].quant_table == nullptr)
            throw FileError(fmt::format("damaged JPEG: it has no data for channel {}", n));
    }
}

void Decoder::fill() {
    input_.resize(offset_ == 0 ? 4 << 10 : 64 << 10);
    const std::size_t count = file_.read(offset_, std::as_writable_bytes(std::span(input_)));
    if (count == 0) photo::throw_truncated();
    offset_ += count;
    source_.next_input_byte = reinterpret_cast<const JOCTET*>(input_.data());
    source_.bytes_in_buffer = count;
}

void Decoder::skip(long count) {
    const auto wanted = static_cast<std::size_t>(std::max(count, 0L));
    const std::size_t held = std::min(wanted, source_.bytes_in_buffer);
    source_.next_input_byte += held;
    source_.bytes_in_buffer -= held;
    offset_ += wanted - held;
}

void Decoder::check_scan_count() {
    if (codec_.input_scan_number > max_scans)
        throw FileError(fmt::format("it is past the limit of {} scans", max_scans));
}

void Decoder::handle_warning() {
    switch (errors_.msg_code) {
        case JWRN_JFIF_MAJOR:
        case JWRN_ADOBE_XFORM:
        case JWRN_NOT_SEQUENTIAL: return;
        case JWRN_EXTRANEOUS_DATA:
            if (codec_.input_scan_number > 0 &&
                !skipped_only_padding(static_cast<unsigned>(errors_.msg_parm.i[0])))
                repairs_.lose(
                    "extraneous bytes in its image data were skipped, so the picture may be damaged");
            return;
        default: break;
    }
    ErrorManager::throw_last(reinterpret_cast<j_common_ptr>(&codec_));
}

/// Cameras leave a few stray bytes after a scan, or pad it. Anything more is the only sign that damage has
/// made the decoder lose synchronisation and finish early.
bool Decoder::skipped_only_padding(std::uint64_t count) const {
    constexpr std::uint64_t few = 16;
    if (count <= few) return true;
    // The count includes bytes that the decoder had read ahead, and leaves out the marker's own padding.
    const std::uint64_t end = offset_ - source_.bytes_in_buffer;
    const std::size_t size = std::min({count - few / 2, end, std::uint64_t{4096}});
    photo::Cursor cursor(file_, end - size, 0);
    const std::string_view bytes = cursor.take(size);
    return std::ranges::all_of(bytes, [&](char byte) { return byte == bytes[0] || byte == '\xff'; });
}

}  // namespace pixweld::jpeg
