#include "image_files.hpp"

#include <tiffio.h>
#include <zlib.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <stdexcept>
#include <utility>
// jpeglib.h needs FILE and size_t to be declared first.
#include <jpeglib.h>

namespace bench {
namespace {

using Tiff = std::unique_ptr<TIFF, decltype(&TIFFClose)>;

Tiff open_tiff(const std::filesystem::path& path, const char* mode) {
    Tiff tiff(TIFFOpen(path.c_str(), mode), TIFFClose);
    if (!tiff) throw std::runtime_error("cannot open " + path.string());
    return tiff;
}

/// `raster` is repeated to fill `width` and `height`.
void write_tiff(const std::filesystem::path& path, const char* mode, const Raster& raster, int width,
                int height, int strip_rows, bool deflate) {
    const Tiff tiff = open_tiff(path, mode);
    TIFFSetField(tiff.get(), TIFFTAG_IMAGEWIDTH, width);
    TIFFSetField(tiff.get(), TIFFTAG_IMAGELENGTH, height);
    TIFFSetField(tiff.get(), TIFFTAG_ROWSPERSTRIP, strip_rows);
    TIFFSetField(tiff.get(), TIFFTAG_BITSPERSAMPLE, 8);
    TIFFSetField(tiff.get(), TIFFTAG_SAMPLESPERPIXEL, raster.channels);
    TIFFSetField(tiff.get(), TIFFTAG_PHOTOMETRIC,
                 raster.channels == 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
    TIFFSetField(tiff.get(), TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    if (deflate) {
        TIFFSetField(tiff.get(), TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
        TIFFSetField(tiff.get(), TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
    }
    std::vector<std::uint8_t> strip;
    for (int first = 0; first < height; first += strip_rows) {
        strip.clear();
        for (int y = first; y < std::min(first + strip_rows, height); ++y) {
            const std::span<const std::uint8_t> row = raster.row(y % raster.side);
            for (int x = 0; x < width; x += raster.side) strip.insert(strip.end(), row.begin(), row.end());
        }
        if (TIFFWriteEncodedStrip(tiff.get(), first / strip_rows, strip.data(), std::ssize(strip)) < 0)
            throw std::runtime_error("cannot write " + path.string());
    }
    if (TIFFFlush(tiff.get()) != 1) throw std::runtime_error("cannot write " + path.string());
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
    if (!(std::ofstream(path, std::ios::binary) << bytes << std::flush))
        throw std::runtime_error("cannot write " + path.string());
}

std::string big_endian(std::uint64_t number) {
    std::string bytes;
    for (const int shift : {24, 16, 8, 0}) bytes += static_cast<char>(number >> shift);
    return bytes;
}

std::string png_chunk(const std::string& name, const std::string& data) {
    const std::string body = name + data;
    return big_endian(data.size()) + body +
           big_endian(crc32_z(0, reinterpret_cast<const Bytef*>(body.data()), body.size()));
}

int paeth(int left, int above, int corner) {
    const auto distance = [guess = left + above - corner](int value) { return std::abs(guess - value); };
    return std::ranges::min({left, above, corner}, {}, distance);
}

}  // namespace

void write_plain_tiff(const std::filesystem::path& path, const Raster& raster) {
    write_tiff(path, "wb", raster, raster.side, raster.side, raster.side, false);
}

void write_deflate_tiff(const std::filesystem::path& path, const Raster& raster) {
    write_tiff(path, "w", raster, raster.side, raster.side, 64, true);
}

void write_repeated_tiff(const std::filesystem::path& path, const Raster& raster, int width, int height) {
    write_tiff(path, "w", raster, width, height, 16, false);
}

void write_png(const std::filesystem::path& path, const Raster& raster) {
    constexpr Bytef paeth_filter = 4;
    const int channels = raster.channels;
    std::vector<Bytef> filtered;
    for (int y = 0; y < raster.side; ++y) {
        const auto at = [&](int n, int row) { return n < 0 || row < 0 ? 0 : raster.row(row)[n]; };
        filtered.push_back(paeth_filter);
        for (int n = 0; n < raster.side * channels; ++n)
            filtered.push_back(at(n, y) - paeth(at(n - channels, y), at(n, y - 1), at(n - channels, y - 1)));
    }
    uLongf size = compressBound(filtered.size());
    std::string data(size, '\0');
    if (compress(reinterpret_cast<Bytef*>(data.data()), &size, filtered.data(), filtered.size()) != Z_OK)
        throw std::runtime_error("cannot compress " + path.string());
    data.resize(size);

    const std::string side = big_endian(raster.side);
    const std::string kind = {8, channels == 3 ? '\2' : '\0', 0, 0, 0};
    std::string file = "\x89PNG\r\n\x1a\n" + png_chunk("IHDR", side + side + kind);
    constexpr std::size_t chunk_bytes = 8192;  // The size that libpng uses.
    for (std::size_t n = 0; n < size; n += chunk_bytes)
        file += png_chunk("IDAT", data.substr(n, chunk_bytes));
    write_file(path, file + png_chunk("IEND", ""));
}

void write_jpeg(const std::filesystem::path& path, const Raster& raster) {
    jpeg_error_mgr errors{};
    jpeg_compress_struct jpeg{.err = jpeg_std_error(&errors)};
    jpeg_create_compress(&jpeg);
    unsigned char* bytes = nullptr;
    unsigned long size = 0;
    jpeg_mem_dest(&jpeg, &bytes, &size);
    jpeg.image_width = jpeg.image_height = raster.side;
    jpeg.input_components = raster.channels;
    jpeg.in_color_space = raster.channels == 3 ? JCS_RGB : JCS_GRAYSCALE;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, 95, TRUE);
    jpeg_start_compress(&jpeg, TRUE);
    for (int y = 0; y < raster.side; ++y) {
        auto* row = const_cast<JSAMPLE*>(raster.row(y).data());
        jpeg_write_scanlines(&jpeg, &row, 1);
    }
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    const std::unique_ptr<unsigned char, decltype(&std::free)> owner(bytes, std::free);
    write_file(path, {reinterpret_cast<const char*>(bytes), size});
}

std::vector<std::uint8_t> read_samples(const std::filesystem::path& path) {
    const Tiff tiff = open_tiff(path, "r");
    std::vector<std::uint8_t> samples;
    std::vector<std::uint8_t> strip(TIFFStripSize(tiff.get()));
    for (std::uint32_t n = 0; n < TIFFNumberOfStrips(tiff.get()); ++n) {
        const tmsize_t size = TIFFReadEncodedStrip(tiff.get(), n, strip.data(), -1);
        if (size < 0) throw std::runtime_error("cannot read " + path.string());
        samples.insert(samples.end(), strip.begin(), strip.begin() + size);
    }
    return samples;
}

std::function<double(int, int, int)> image_function_of_tiff(const std::filesystem::path& path, int width,
                                                            int height, int channels) {
    const std::shared_ptr<TIFF> tiff = open_tiff(path, "rm");
    std::uint32_t rows = 0;
    std::uint32_t strip_rows = 0;
    TIFFGetField(tiff.get(), TIFFTAG_IMAGELENGTH, &rows);
    TIFFGetFieldDefaulted(tiff.get(), TIFFTAG_ROWSPERSTRIP, &strip_rows);
    const std::size_t row_size = TIFFScanlineSize(tiff.get());
    if (std::cmp_not_equal(rows, height) || std::cmp_not_equal(row_size, width * channels))
        throw std::runtime_error(path.string() + " has the wrong size");

    return [=, strip = std::vector<std::uint8_t>(TIFFStripSize(tiff.get())), held = ~0U](
               int x, int y, int channel) mutable {
        if (std::exchange(held, y / strip_rows) != y / strip_rows &&
            TIFFReadEncodedStrip(tiff.get(), held, strip.data(), -1) < 0)
            throw std::runtime_error("cannot read " + path.string());
        return strip[y % strip_rows * row_size + static_cast<std::size_t>(x) * channels + channel];
    };
}

}  // namespace bench
