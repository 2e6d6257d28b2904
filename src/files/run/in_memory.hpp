// A batch of one file with an image in memory at one end, so that it gets the same checks and threads.
// Failures are FileErrors that name the file, or UsageErrors.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "files/run/array_route.hpp"
#include "pixweld/files.hpp"

namespace pixweld {

struct LoadedImage {
    Image pixels;  ///< The format states alpha and nodata.
    SampleFacts facts;
    std::optional<Image> mask;
    std::vector<std::string> warnings;
};

/// One page or frame, with the samples that converting it to .npy gives, except that CMYK becomes RGB.
LoadedImage read_image(const std::filesystem::path& path, FileOptions options);

/// In the format of the extension. `mask` is on the host, without padding. Gives the warnings.
std::vector<std::string> write_image(const std::filesystem::path& path, const ConstView& image,
                                     const SampleFacts& facts, const std::uint8_t* mask, FileOptions options);

}  // namespace pixweld
