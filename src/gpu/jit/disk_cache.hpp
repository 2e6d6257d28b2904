// A store of keys and values on disk, which keeps compiled kernels between processes. Several processes may
// use it at once. An entry that is missing, damaged or cannot be written only costs a compilation, and is
// never an error.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace pixweld::cuda {

class DiskCache {
public:
    static constexpr std::uintmax_t default_limit = std::uintmax_t{256} << 20;

    /// Beyond `limit` bytes, the entries that have gone unused for longest are removed.
    explicit DiskCache(std::filesystem::path folder, std::uintmax_t limit = default_limit)
        : folder_(std::move(folder)), limit_(limit) {}

    std::optional<std::string> load(std::string_view key) const;
    void store(std::string_view key, std::string_view value) const;

private:
    std::filesystem::path path_of(std::string_view key) const;
    void trim() const;

    std::filesystem::path folder_;
    std::uintmax_t limit_;
};

/// A hash of `key` that can serve as a file name.
std::string entry_name(std::string_view key);

}  // namespace pixweld::cuda
