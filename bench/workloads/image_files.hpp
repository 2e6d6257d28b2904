// Writes and reads the benchmark's files without pixweld, so that no file is laid out in pixweld's favour.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <vector>

namespace bench {

/// A square image of 8-bit grey or RGB.
struct Raster {
    int side;
    int channels;
    std::vector<std::uint8_t> samples;

    std::span<const std::uint8_t> row(int y) const {
        const std::size_t size = samples.size() / side;
        return {&samples[y * size], size};
    }
};

/// Writes an uncompressed big-endian TIFF in one strip, like those of the USC-SIPI set.
void write_plain_tiff(const std::filesystem::path& path, const Raster& raster);
/// Writes a Deflate TIFF with the horizontal predictor.
void write_deflate_tiff(const std::filesystem::path& path, const Raster& raster);
/// Writes an uncompressed TIFF with `raster` repeated to fill the size. `width` must be a multiple of its
/// side.
void write_repeated_tiff(const std::filesystem::path& path, const Raster& raster, int width, int height);
void write_png(const std::filesystem::path& path, const Raster& raster);
/// Writes a JPEG at quality 95, with libjpeg's defaults.
void write_jpeg(const std::filesystem::path& path, const Raster& raster);

/// Reads all samples of an 8-bit TIFF that is stored in strips.
std::vector<std::uint8_t> read_samples(const std::filesystem::path& path);

/// Opens such a TIFF as an ImageFunction, which holds one strip at a time. Throws unless it has the given
/// size.
std::function<double(int, int, int)> image_function_of_tiff(const std::filesystem::path& path, int width,
                                                            int height, int channels);

}  // namespace bench
