// A batch of one file with an image in memory at one end, so that it gets the same checks and threads.
// Failures are FileErrors that name the file, or UsageErrors.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "pixweld/files.hpp"

namespace pixweld {

/// One page or frame, with the samples that converting it to .npy gives, except that CMYK becomes RGB.
Image read_image(const std::filesystem::path& path, FileOptions options, std::vector<std::string>& warnings);

/// In the format of the extension. Gives the warnings.
std::vector<std::string> write_image(const std::filesystem::path& path, const ConstView& image,
                                     FileOptions options);

}  // namespace pixweld
