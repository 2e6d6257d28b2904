// Made-up aerial photographs in the shape of the USC-SIPI set: uncompressed big-endian TIFFs of one strip.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace bench {

struct Aerial {
    int side;
    int channels;
};

/// 38 images of 34,422,628 pixels in all, smallest first.
std::vector<Aerial> aerial_set();

/// Fields and roads, different for each seed.
void write_aerial(const std::filesystem::path& path, Aerial aerial, unsigned seed);

/// The samples of an 8-bit TIFF in strips.
std::vector<std::uint8_t> read_samples(const std::filesystem::path& path);

}  // namespace bench
