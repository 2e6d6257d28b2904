#include "aerial_set.hpp"

#include <algorithm>
#include <array>

namespace bench {
namespace {

unsigned hash(unsigned x, unsigned y, unsigned seed) {
    unsigned mixed = (x * 0x9e3779b1U) ^ (y * 0x85ebca77U) ^ (seed * 0xc2b2ae3dU);
    mixed = (mixed ^ mixed >> 15) * 0x2c1b3c6dU;
    return mixed ^ mixed >> 13;
}

/// Fractal noise, which is equally rough at every scale, like land. Each level of refinement adds up to 1.
std::vector<float> terrain(unsigned side, unsigned seed) {
    const unsigned half = side / 2 + 1;
    const std::vector<float> coarse = side > 8 ? terrain(half, seed + 1000) : std::vector<float>(half * half);
    std::vector<float> fine;
    fine.reserve(std::size_t{side} * side);
    for (unsigned y = 0; y < side; ++y) {
        const float* const above = &coarse[std::size_t{y / 2} * half];
        const float* const below = &coarse[std::size_t{(y + 1) / 2} * half];
        for (unsigned x = 0; x < side; ++x) {
            const float mean = (above[x / 2] + above[(x + 1) / 2] + below[x / 2] + below[(x + 1) / 2]) / 4;
            fine.push_back(mean + static_cast<float>(hash(x, y, seed) % 255) / 127 - 1);
        }
    }
    return fine;
}

}  // namespace

std::vector<Aerial> aerial_set() {
    std::vector<Aerial> set(12, {512, 3});
    set.push_back({1024, 1});
    set.insert(set.end(), 24, {1024, 3});
    set.push_back({2250, 3});
    return set;
}

Raster draw_aerial(Aerial aerial, unsigned seed) {
    using Color = std::array<float, 3>;
    constexpr std::array<Color, 5> crops = {
        {{82, 112, 68}, {148, 132, 90}, {60, 86, 62}, {170, 158, 104}, {112, 90, 72}}};
    constexpr Color road = {188, 184, 176};
    // These amplitudes make the images compress with Deflate, PNG and JPEG about as scanned film does, also
    // at half size.
    constexpr std::array<float, 4> reliefs = {5, 10, 14, 20};
    constexpr float grain = 5;

    const auto side = static_cast<unsigned>(aerial.side);
    const auto channels = static_cast<unsigned>(aerial.channels);
    const std::vector<float> light = terrain(side, seed);
    Raster raster{aerial.side, aerial.channels, std::vector<std::uint8_t>(light.size() * channels)};
    for (unsigned channel = 0; channel < channels; ++channel) {
        const std::vector<float> tint = terrain(side, seed + 100 * (channel + 1));
        for (unsigned y = 0, n = 0; y < side; ++y) {
            for (unsigned x = 0; x < side; ++x, ++n) {
                // The grid of fields is slanted.
                const unsigned across = x + y * (1 + seed % 3) / 8;
                const unsigned along = y + (side - x) * (1 + seed % 3) / 8;
                const unsigned field = hash(across / 90, along / 60, seed);
                const bool on_road = across % 270 < 4 || along % 240 < 4;
                const Color& color = on_road ? road : crops[field % crops.size()];
                const float value =
                    color[channel] + reliefs[field % reliefs.size()] * light[n] + grain * tint[n];
                raster.samples[n * channels + channel] =
                    static_cast<std::uint8_t>(std::clamp(value, 0.0F, 255.0F));
            }
        }
    }
    return raster;
}

}  // namespace bench
