// The benchmark's files, written and read without pixweld, so that none is made to suit it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <vector>

namespace bench {

/// A square of 8-bit grey or RGB.
struct Raster {
    int side;
    int channels;
    std::vector<std::uint8_t> samples;

    std::span<const std::uint8_t> row(int y) const {
        const std::size_t size = samples.size() / side;
        return {&samples[y * size], size};
    }
};

/// As the USC-SIPI set has them: uncompressed and big-endian, in one strip.
void write_plain_tiff(const std::filesystem::path& path, const Raster& raster);
/// With the horizontal predictor.
void write_deflate_tiff(const std::filesystem::path& path, const Raster& raster);
/// Uncompressed, and repeated to fill that size. `width` is a multiple of its side.
void write_repeated_tiff(const std::filesystem::path& path, const Raster& raster, int width, int height);
void write_png(const std::filesystem::path& path, const Raster& raster);
/// At quality 95, with libjpeg's defaults.
void write_jpeg(const std::filesystem::path& path, const Raster& raster);

/// The samples of an 8-bit TIFF in strips.
std::vector<std::uint8_t> read_samples(const std::filesystem::path& path);

/// The same as a Picture that holds one strip at a time. Throws unless it has that size.
std::function<double(int, int, int)> picture_in(const std::filesystem::path& path, int width, int height,
                                                int channels);

}  // namespace bench
