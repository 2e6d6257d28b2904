// The rows of a JPEG, from top to bottom. What libjpeg would only warn of and paint over is an error here.
// Where no pixel is missing, the decoder goes on and reports a repair.
#pragma once

#include <string>

#include "codecs/findings.hpp"
#include "codecs/jpeg/library.hpp"
#include "platform/files.hpp"

namespace pixweld::jpeg {

class Decoder {
public:
    /// Reads only the headers. `has_end` says whether a marker ends the image. Repairs go to `repairs`.
    Decoder(const platform::File& file, bool has_end, Findings& repairs);
    Decoder(const Decoder&) = delete;
    Decoder& operator=(const Decoder&) = delete;

    const jpeg_decompress_struct& header() const { return codec_; }

    /// Of 8x8 samples, in all channels.
    std::uint64_t blocks() const;
    std::uint64_t memory() const;

    std::int64_t next_row() const { return codec_.output_scanline; }

    /// CMYK comes as ink. Reads on to the end of the image after the last row.
    void read_row(std::byte* pixels);

private:
    struct Codec : jpeg_decompress_struct {
        ~Codec() { jpeg_destroy_decompress(this); }
    };

    /// Runs a member on behalf of libjpeg.
    template <class Pointer, class... Arguments>
    static void call_back(Pointer codec, void (Decoder::*member)(Arguments...), Arguments... arguments);

    void start();
    void finish();
    void fill();
    void skip(long count);
    void count_scans();
    void judge_warning();
    bool skipped_only_padding(std::uint64_t count) const;

    const platform::File& file_;
    const bool has_end_;
    Findings& repairs_;
    std::uint64_t offset_ = 0;  ///< Of the end of `input_`.
    std::string input_;
    Errors errors_{"damaged JPEG"};
    jpeg_source_mgr source_{};
    jpeg_progress_mgr progress_{};
    Codec codec_{};
    bool has_many_scans_ = false;
};

}  // namespace pixweld::jpeg
