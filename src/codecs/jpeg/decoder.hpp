// Decodes the rows of a JPEG from top to bottom with libjpeg. Lost data, which libjpeg would only warn about
// and fill in, is a FileError here. After a flaw that loses no pixel, the decoder goes on and reports a
// repair.
#pragma once

#include <string>

#include "codecs/findings.hpp"
#include "codecs/jpeg/error_manager.hpp"
#include "platform/files.hpp"

namespace pixweld::jpeg {

class Decoder {
public:
    /// Reads only the headers. `has_end` says whether the image has its EOI marker. `file` and `repairs` must
    /// outlive the decoder.
    Decoder(const platform::File& file, bool has_end, Findings& repairs);
    Decoder(const Decoder&) = delete;
    Decoder& operator=(const Decoder&) = delete;

    const jpeg_decompress_struct& header() const { return codec_; }

    /// The number of 8x8 blocks in all components.
    std::uint64_t blocks() const;
    /// About how many bytes libjpeg holds while it decodes.
    std::uint64_t memory() const;

    std::int64_t next_row() const { return codec_.output_scanline; }

    /// CMYK is delivered as amounts of ink. After the last row, it reads on to the end of the image.
    void read_row(std::byte* pixels);

private:
    struct Codec : jpeg_decompress_struct {
        ~Codec() { jpeg_destroy_decompress(this); }
    };

    /// Calls a member function from one of libjpeg's callbacks.
    template <class Pointer, class... Arguments>
    static void call_back(Pointer codec, void (Decoder::*member)(Arguments...), Arguments... arguments);

    void start();
    void finish();
    /// `fill`, `skip`, `check_scan_count` and `handle_warning` are libjpeg's callbacks.
    void fill();
    void skip(long count);
    void check_scan_count();
    void handle_warning();
    bool skipped_only_padding(std::uint64_t count) const;

    const platform::File& file_;
    const bool has_end_;
    Findings& repairs_;
    std::uint64_t offset_ = 0;  ///< The file offset of the end of `input_`.
    std::string input_;
    ErrorManager errors_{"damaged JPEG"};
    jpeg_source_mgr source_{};
    jpeg_progress_mgr progress_{};
    Codec codec_{};
    bool has_multiple_scans_ = false;  ///< libjpeg must then hold the coefficients of the whole image.
};

}  // namespace pixweld::jpeg
