// Finds the sidecars of images, by GDAL's rules for names and letter case.
//
// Each folder is listed once and cached, so an image without sidecars costs no system call. A finder must
// therefore not outlive its batch. Where a folder is far larger than the batch, each possible name is looked
// up instead, with its ending in lower and in upper case. GDAL does the same beyond 1,000 files.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "codecs/sidecars/names.hpp"
#include "platform/files.hpp"

namespace pixweld {

struct FoundSidecar {
    SidecarName name;  ///< Its ending is spelled as on the disk.
    std::filesystem::path path;
    bool is_shared = false;  ///< It may also belong to another file, as a.prj does to a.shp.
};

/// The first `bytes` bytes of `file`, or all of a shorter file.
std::string start_of_file(const platform::File& file, std::uint64_t bytes);

/// Whether the file at `path` really is the kind of sidecar that `name` implies. Other programs use some of
/// these endings too, as TeX uses .aux.
bool is_real_sidecar(const std::filesystem::path& path, const SidecarName& name);

/// Thread-safe.
class SidecarFinder {
public:
    /// `images` is the size of the batch. With 0 the finder serves one quick lookup, and lists only small
    /// folders.
    explicit SidecarFinder(std::size_t images = 0);

    /// The image's sidecars, in the order of `sidecar_names_of`. The image itself need not exist.
    std::vector<FoundSidecar> sidecars_of(const std::filesystem::path& image);

    /// The OME companions beside `image` that name it. In a folder that is not listed, only the one with the
    /// image's own stem is found.
    std::vector<std::filesystem::path> companions_of(const std::filesystem::path& image);

    /// The other files that a sidecar of this `name` beside `image` would belong to.
    std::vector<std::filesystem::path> other_owners(const std::filesystem::path& image,
                                                    const SidecarName& name);

    /// Registers an output of the batch, so that it counts in `other_owners` even before it exists.
    void expect(const std::filesystem::path& output);

    /// The expected outputs whose names differ from `image` only by their extension or by letter case.
    std::vector<std::filesystem::path> expected_beside(const std::filesystem::path& image);

private:
    struct Folder;

    /// Null if the folder is too large to list, or cannot be listed.
    const Folder* folder_of(const std::filesystem::path& image);

    const std::size_t max_entries_;  ///< A folder with more entries is not listed.
    std::mutex mutex_;
    std::map<std::string, std::shared_ptr<const Folder>> folders_;
    std::map<std::string, std::set<std::filesystem::path>> expected_;  ///< Keyed by path without extension.
};

}  // namespace pixweld
