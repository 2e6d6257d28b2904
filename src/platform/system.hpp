// Facts about the machine and the user's environment, and the loading of shared libraries.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace pixweld::platform {

/// The value of an environment variable. Unset if it is missing or empty.
std::optional<std::string> environment(const char* name);

/// The number of cores that the process may use, given its affinity and its container's quota.
int usable_cores();

std::string cpu_name();

/// Registers `reset` to be called in the child after every later fork. The child has none of the parent's
/// other threads.
void on_fork(void (*reset)());

/// The user's folder for pixweld's caches, which need not exist yet.
std::optional<std::filesystem::path> cache_folder();

/// Random bits that are fit for a secret.
std::uint32_t secure_random_bits();

/// Opens a URL with the desktop's browser, or else with $BROWSER, without waiting. Does nothing if there is
/// neither.
void open_in_browser(const std::string& address);

/// The file name of a major version of a shared library on this system, such as libgeotiff.so.5.
std::string library_file_name(const std::string& name, int major);

/// A shared library, which stays loaded for the life of the process.
class Library {
public:
    /// Opens the first of `names` that can be opened.
    explicit Library(const std::vector<std::string>& names);

    explicit operator bool() const { return handle_ != nullptr; }

    /// Why the first name could not be opened.
    const std::string& error() const { return error_; }

    /// Null if there is no such symbol.
    void* symbol(const char* name) const;

private:
    void* handle_ = nullptr;
    std::string error_;
};

}  // namespace pixweld::platform
