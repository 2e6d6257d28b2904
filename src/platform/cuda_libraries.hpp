// Where to look for the NVIDIA driver and NVRTC on this system, and how to notice that they have changed.
// Needs no CUDA toolkit.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace pixweld::platform {

/// The names to try for the CUDA driver, best first.
std::vector<std::string> cuda_driver_names();

/// The address of a driver function if the process has already loaded the driver, and otherwise null.
void* symbol_of_loaded_driver(const char* name);

/// The names to try for NVRTC of one major version, best first: the dynamic loader's search path, toolkits
/// named by environment variables, pip packages, and toolkits in their usual places.
std::vector<std::string> nvrtc_names(int major);

/// The names to try for the builtins library, which the NVRTC at `nvrtc` loads when it first compiles.
std::vector<std::string> nvrtc_builtins_names(const std::filesystem::path& nvrtc, int major, int minor);

/// A string that changes whenever the file is replaced or written to. Empty if there is no such file.
std::string file_stamp(const std::filesystem::path& path);

/// A string that changes whenever the dynamic loader's search path does.
std::string loader_state();

/// The path of the shared library or program that is loaded at `address`.
std::filesystem::path binary_containing(const void* address);

}  // namespace pixweld::platform
