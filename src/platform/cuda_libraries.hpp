// Where the NVIDIA driver and NVRTC may be found on this system.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace pixweld::platform {

/// The names to try for the CUDA driver, best first.
std::vector<std::string> cuda_driver_names();

/// A function of the driver if the process has loaded it already, and otherwise null.
void* symbol_of_loaded_driver(const char* name);

/// The names to try for NVRTC of one major version, best first: the loader's path, the toolkits that the
/// environment names, pip's packages, and the toolkits in their usual places.
std::vector<std::string> nvrtc_names(int major);

/// The names to try for the second library that the NVRTC in the file `nvrtc` opens when it first compiles.
std::vector<std::string> nvrtc_builtins_names(const std::filesystem::path& nvrtc, int major, int minor);

/// Text that changes whenever a file is replaced or written to. Empty if there is no such file.
std::string file_stamp(const std::filesystem::path& path);

/// Text that changes whenever the loader's path does.
std::string loader_state();

/// The file of the library or program that holds `address`.
std::filesystem::path file_holding(const void* address);

}  // namespace pixweld::platform
