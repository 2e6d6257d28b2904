// Reads a file into memory, or writes an in-memory image to a file. Each runs as a batch of one file, so it
// gets the same checks and threads as `run_files`. Both throw a UsageError, or a FileError that names the
// file.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "files/run/array_plan.hpp"
#include "pixweld/files.hpp"

namespace pixweld {

struct LoadedImage {
    Image pixels;  ///< Its format includes the alpha mode and the nodata value.
    SampleInfo sample_info;
    std::optional<Image> mask;
    std::vector<std::string> warnings;
};

/// Reads one page or frame. The samples are those that converting it to .npy gives, except that CMYK becomes
/// RGB.
LoadedImage read_image(const std::filesystem::path& path, FileOptions options);

/// Writes `image` in the format that the extension of `path` names, and returns the warnings. `mask` must be
/// in host memory, with no padding between rows.
std::vector<std::string> write_image(const std::filesystem::path& path, const ConstView& image,
                                     const SampleInfo& sample_info, const std::uint8_t* mask,
                                     FileOptions options);

}  // namespace pixweld
