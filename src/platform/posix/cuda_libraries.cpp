#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstring>
#include <sstream>

#include "core/fork_safety.hpp"
#include "platform/cuda_libraries.hpp"
#include "platform/system.hpp"

namespace pixweld::platform {
namespace {

using Folders = std::vector<std::filesystem::path>;

/// The entries of `folder` whose names start with `prefix`, with the highest version number first.
Folders versioned_entries(const std::filesystem::path& folder, std::string_view prefix) {
    Folders found;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
        if (entry->path().filename().string().starts_with(prefix)) found.push_back(entry->path());
    }
    std::ranges::sort(found,
                      [](const auto& a, const auto& b) { return strverscmp(a.c_str(), b.c_str()) > 0; });
    return found;
}

/// The folders that pip may have installed packages into, starting with the one that holds pixweld's module.
Folders python_package_folders() {
    Folders folders = {
        binary_containing(reinterpret_cast<const void*>(&binary_containing)).parent_path().parent_path()};
    std::istringstream python_path(environment("PYTHONPATH").value_or(""));
    for (std::string folder; std::getline(python_path, folder, ':');) folders.emplace_back(folder);

    std::error_code ignored;
    Folders prefixes = {std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path().parent_path()};
    for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
        if (const auto prefix = environment(variable)) prefixes.emplace_back(*prefix);
    }
    if (const auto home = environment("HOME")) prefixes.emplace_back(*home + "/.local");
    prefixes.emplace_back("/usr/local");
    for (const std::filesystem::path& prefix : prefixes) {
        for (const std::filesystem::path& python : versioned_entries(prefix / "lib", "python3"))
            folders.insert(folders.end(), {python / "site-packages", python / "dist-packages"});
    }
    // A relative name would load code from whatever folder the program is run in.
    std::erase_if(folders, [](const auto& folder) { return folder.is_relative(); });
    return folders;
}

}  // namespace

std::vector<std::string> cuda_driver_names() {
    return {environment("PIXWELD_CUDA_DRIVER").value_or("libcuda.so.1")};
}

void* symbol_of_loaded_driver(const char* name) {
    const ForkDelay delay;
    void* const library = dlopen(cuda_driver_names().front().c_str(), RTLD_LAZY | RTLD_NOLOAD);
    return library != nullptr ? dlsym(library, name) : nullptr;
}

std::vector<std::string> nvrtc_names(int major) {
    Folders folders = {""};
    for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"}) {
        if (const auto toolkit = environment(variable))
            folders.insert(folders.end(), {*toolkit + "/lib64", *toolkit + "/lib"});
    }
    // From CUDA 13 on, all of NVIDIA's packages share one folder.
    const std::string package = major == 12 ? "cuda_nvrtc" : fmt::format("cu{}", major);
    for (const std::filesystem::path& packages : python_package_folders())
        folders.push_back(packages / "nvidia" / package / "lib");
    folders.emplace_back("/usr/local/cuda/lib64");
    for (const std::filesystem::path& toolkit : versioned_entries("/usr/local", "cuda-"))
        folders.push_back(toolkit / "lib64");

    std::vector<std::string> names;
    names.reserve(folders.size());
    for (const std::filesystem::path& folder : folders)
        names.push_back(folder / fmt::format("libnvrtc.so.{}", major));
    return names;
}

std::vector<std::string> nvrtc_builtins_names(const std::filesystem::path& nvrtc, int major, int minor) {
    const std::string name = fmt::format("libnvrtc-builtins.so.{}.{}", major, minor);
    std::error_code ignored;
    return {nvrtc.parent_path() / name, std::filesystem::canonical(nvrtc, ignored).parent_path() / name};
}

std::string file_stamp(const std::filesystem::path& path) {
    // This uses ctime. Installers may give every release the same mtime, but cannot set the ctime.
    struct stat status {};
    if (stat(path.c_str(), &status) != 0) return {};
    return fmt::format("{} {} {}.{}", status.st_ino, status.st_size, status.st_ctim.tv_sec,
                       status.st_ctim.tv_nsec);
}

std::string loader_state() {
    return environment("LD_LIBRARY_PATH").value_or("") + " " + file_stamp("/etc/ld.so.cache");
}

std::filesystem::path binary_containing(const void* address) {
    Dl_info found{};
    return dladdr(address, &found) != 0 && found.dli_fname != nullptr ? found.dli_fname : "";
}

}  // namespace pixweld::platform
