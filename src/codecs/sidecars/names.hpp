// The names of sidecars: files beside an image that hold its georeferencing, its mask or other metadata, such
// as a.tfw and a.tif.aux.xml beside a.tif.
#pragma once

#include <filesystem>

namespace pixweld {

/// Whether a file of this name is a sidecar, and so never an input. Only the name counts, in any letter case.
bool is_sidecar_name(const std::filesystem::path& path);

}  // namespace pixweld
