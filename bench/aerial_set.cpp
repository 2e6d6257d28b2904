#include "aerial_set.hpp"

#include <tiffio.h>

#include <array>
#include <memory>
#include <stdexcept>

namespace bench {
namespace {

using Tiff = std::unique_ptr<TIFF, decltype(&TIFFClose)>;

Tiff open_tiff(const std::filesystem::path& path, const char* mode) {
    Tiff tiff(TIFFOpen(path.c_str(), mode), TIFFClose);
    if (!tiff) throw std::runtime_error("cannot open " + path.string());
    return tiff;
}

unsigned hash(unsigned x, unsigned y, unsigned seed) {
    unsigned mixed = (x * 0x9e3779b1U) ^ (y * 0x85ebca77U) ^ (seed * 0xc2b2ae3dU);
    mixed = (mixed ^ mixed >> 15) * 0x2c1b3c6dU;
    return mixed ^ mixed >> 13;
}

std::vector<std::uint8_t> paint(Aerial aerial, unsigned seed) {
    using Color = std::array<unsigned, 3>;
    constexpr std::array<Color, 5> crops = {
        {{62, 92, 48}, {128, 112, 70}, {40, 66, 42}, {150, 138, 84}, {92, 70, 52}}};
    constexpr Color road = {168, 164, 156};

    std::vector<std::uint8_t> samples;
    const auto side = static_cast<unsigned>(aerial.side);
    for (unsigned y = 0; y < side; ++y) {
        for (unsigned x = 0; x < side; ++x) {
            // The land is surveyed at a slant.
            const unsigned across = x + y * (1 + seed % 3) / 8;
            const unsigned along = y + (side - x) * (1 + seed % 3) / 8;
            const unsigned field = hash(across / 90, along / 60, seed);
            const bool on_road = across % 270 < 4 || along % 240 < 4;
            const Color& color = on_road ? road : crops[field % crops.size()];
            const unsigned texture = hash(x, y, seed) % 16 + (field % 2 == 0 ? across : along) % 5 * 2;
            for (int channel = 0; channel < aerial.channels; ++channel) {
                samples.push_back(static_cast<std::uint8_t>(color[channel] + texture));
            }
        }
    }
    return samples;
}

}  // namespace

std::vector<Aerial> aerial_set() {
    std::vector<Aerial> set(12, {512, 3});
    set.push_back({1024, 1});
    set.insert(set.end(), 24, {1024, 3});
    set.push_back({2250, 3});
    return set;
}

void write_aerial(const std::filesystem::path& path, Aerial aerial, unsigned seed) {
    const Tiff tiff = open_tiff(path, "wb");
    for (const int tag : {TIFFTAG_IMAGEWIDTH, TIFFTAG_IMAGELENGTH, TIFFTAG_ROWSPERSTRIP})
        TIFFSetField(tiff.get(), tag, aerial.side);
    TIFFSetField(tiff.get(), TIFFTAG_BITSPERSAMPLE, 8);
    TIFFSetField(tiff.get(), TIFFTAG_SAMPLESPERPIXEL, aerial.channels);
    TIFFSetField(tiff.get(), TIFFTAG_PHOTOMETRIC,
                 aerial.channels == 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
    TIFFSetField(tiff.get(), TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    std::vector<std::uint8_t> samples = paint(aerial, seed);
    if (TIFFWriteEncodedStrip(tiff.get(), 0, samples.data(), std::ssize(samples)) < 0 ||
        TIFFFlush(tiff.get()) != 1) {
        throw std::runtime_error("cannot write " + path.string());
    }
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

}  // namespace bench
