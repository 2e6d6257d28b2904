#include "codecs/tiff/writing/compressors.hpp"

#include <libdeflate.h>
#include <tiffio.h>
#include <zstd.h>

#include <algorithm>
#include <memory>

#include "codecs/fast_deflate.hpp"
#include "codecs/tiff/layout.hpp"
#include "pixweld/error.hpp"

namespace pixweld::tiff {
namespace {

constexpr int deflate_level = 6;
constexpr int zstd_level = 3;
/// This preset's dictionary is already larger than a strip, and a larger one takes long to set up.
constexpr int lzma_preset = 1;

/// Gives a C library's `object` to a unique_ptr that calls `Release`. Null means that memory has run out.
template <auto Release, class Object>
auto owned(Object* object) {
    if (object == nullptr) throw std::bad_alloc();
    return std::unique_ptr<Object, decltype(Release)>(object, Release);
}

// Each `compress_with_` function returns the compressed size, or 0 if it fails.

/// On a photograph ISA-L is four times as fast as libdeflate, at about the same size. On a map or a mask its
/// result can be twice as large, and there libdeflate is fast too.
std::size_t compress_with_deflate(std::span<std::byte> block, std::span<std::byte> output) {
    if (const std::size_t size = fast_deflate(block, output, DeflateFraming::zlib); size > block.size() / 5)
        return size;
    thread_local const auto compressor =
        owned<libdeflate_free_compressor>(libdeflate_alloc_compressor(deflate_level));
    return libdeflate_zlib_compress(compressor.get(), block.data(), block.size(), output.data(),
                                    output.size());
}

std::size_t compress_with_zstd(std::span<const std::byte> block, std::span<std::byte> output) {
    thread_local const auto context = owned<ZSTD_freeCCtx>(ZSTD_createCCtx());
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, zstd_level);
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
    const std::size_t size =
        ZSTD_compress2(context.get(), output.data(), output.size(), block.data(), block.size());
    return ZSTD_isError(size) != 0 ? 0 : size;
}

/// libtiff's encoders can only write to a file. This fake file keeps the bytes of its one strip, and discards
/// the rest.
struct StripCapture {
    std::span<std::byte> output;
    bool is_capturing = false;

    static tmsize_t write(thandle_t handle, void* data, tmsize_t size) {
        auto& self = *static_cast<StripCapture*>(handle);
        if (!self.is_capturing) return size;
        if (size > std::ssize(self.output)) return -1;
        std::copy_n(static_cast<const std::byte*>(data), size, self.output.data());
        self.output = self.output.subspan(static_cast<std::size_t>(size));
        return size;
    }

    static tmsize_t read(thandle_t /*handle*/, void* /*data*/, tmsize_t /*size*/) { return 0; }
    static toff_t seek(thandle_t /*handle*/, toff_t offset, int origin) {
        return origin == SEEK_END ? 16 : offset;
    }
    static int close(thandle_t /*handle*/) { return 0; }
    static toff_t size(thandle_t /*handle*/) { return 0; }
    static int ignore(TIFF* /*tiff*/, void* /*data*/, const char* /*module*/, const char* /*format*/,
                      va_list /*arguments*/) {
        return 1;
    }
};

std::size_t compress_with_libtiff(const BlockCoding& coding, std::span<std::byte> block,
                                  std::span<std::byte> output) {
    StripCapture capture{output};
    const auto options = owned<TIFFOpenOptionsFree>(TIFFOpenOptionsAlloc());
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), StripCapture::ignore, nullptr);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), StripCapture::ignore, nullptr);
    const auto tiff = owned<TIFFClose>(
        TIFFClientOpenExt("", "w8", &capture, StripCapture::read, StripCapture::write, StripCapture::seek,
                          StripCapture::close, StripCapture::size, nullptr, nullptr, options.get()));
    const auto set = [&](std::uint32_t tag, auto value) { return TIFFSetField(tiff.get(), tag, value) == 1; };
    // Only JPEG and fax look at pixels. The others take a row as bytes.
    const int codec = coding.codec;
    const bool is_jpeg = codec == COMPRESSION_JPEG;
    const bool encodes_pixels = is_jpeg || is_fax(codec);
    const auto rows = static_cast<std::uint32_t>(std::ssize(block) / coding.row_size());
    capture.is_capturing =
        set(TIFFTAG_IMAGEWIDTH,
            static_cast<std::uint32_t>(encodes_pixels ? coding.width : coding.row_size())) &&
        set(TIFFTAG_IMAGELENGTH, rows) && set(TIFFTAG_BITSPERSAMPLE, encodes_pixels ? coding.bits : 8) &&
        set(TIFFTAG_COMPRESSION, codec) &&
        (codec != COMPRESSION_LZMA || set(TIFFTAG_LZMAPRESET, lzma_preset));
    if (is_jpeg) {
        // Each block gets tables of its own, so that threads share nothing.
        const bool is_ycbcr = coding.chroma_subsampling != 0;
        capture.is_capturing =
            capture.is_capturing && set(TIFFTAG_SAMPLESPERPIXEL, coding.channels) &&
            set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG) &&
            set(TIFFTAG_PHOTOMETRIC, is_ycbcr ? PHOTOMETRIC_YCBCR : PHOTOMETRIC_MINISBLACK) &&
            set(TIFFTAG_JPEGQUALITY, coding.quality) && set(TIFFTAG_JPEGTABLESMODE, 0) &&
            (!is_ycbcr || (TIFFSetField(tiff.get(), TIFFTAG_YCBCRSUBSAMPLING, coding.chroma_subsampling,
                                        coding.chroma_subsampling) == 1 &&
                           set(TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB)));
    }
    const bool done =
        capture.is_capturing && TIFFWriteEncodedStrip(tiff.get(), 0, block.data(), std::ssize(block)) > 0;
    capture.is_capturing = false;
    return done ? output.size() - capture.output.size() : 0;
}

}  // namespace

std::size_t compressed_bound(const BlockCoding& coding, std::int64_t rows) {
    const int codec = coding.codec;
    // JPEG pads to 16 pixels, and can spend over three bytes on a sample. Fax can spend 7 bits on a pixel.
    if (codec == COMPRESSION_JPEG) return 4 * (coding.width + 16) * (rows + 16) * coding.channels + 2048;
    if (is_fax(codec)) return (coding.width + 8) * rows + 256;
    // LZW can spend 12 bits on a byte, and PackBits two bytes on a row of one.
    const auto size = static_cast<std::size_t>(rows * coding.row_size());
    return size + (codec == COMPRESSION_LZW || codec == COMPRESSION_PACKBITS ? size : size / 64) + 256;
}

std::size_t compress_block(const BlockCoding& coding, std::span<std::byte> block,
                           std::span<std::byte> output) {
    const std::size_t size = coding.codec == COMPRESSION_ADOBE_DEFLATE ? compress_with_deflate(block, output)
                             : coding.codec == COMPRESSION_ZSTD
                                 ? compress_with_zstd(block, output)
                                 : compress_with_libtiff(coding, block, output);
    if (size == 0) throw FileError("cannot compress the output");
    return size;
}

}  // namespace pixweld::tiff
