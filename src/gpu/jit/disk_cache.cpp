// An entry's file holds a line with the CRC-32 of the rest, then the whole key, a zero byte, and the value.
#include "gpu/jit/disk_cache.hpp"

#include <fmt/format.h>
#include <libdeflate.h>

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

#include "pixweld/error.hpp"
#include "platform/files.hpp"

namespace pixweld::cuda {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view extension = ".kernel";
constexpr std::size_t checksum_size = 9;  ///< Eight hexadecimal digits and a newline.

std::string checksum_line(std::string_view body) {
    return fmt::format("{:08x}\n", libdeflate_crc32(0, body.data(), body.size()));
}

}  // namespace

std::string entry_name(std::string_view key) {
    return fmt::format("{:016x}", std::hash<std::string_view>{}(key));
}

fs::path DiskCache::path_of(std::string_view key) const {
    return folder_ / entry_name(key).append(extension);
}

std::optional<std::string> DiskCache::load(std::string_view key) const {
    const fs::path path = path_of(key);
    std::string entry;
    try {
        const platform::File file(path);
        if (file.size() > limit_ || file.size() <= checksum_size + key.size()) return std::nullopt;
        entry.resize(file.size());
        file.read(0, std::as_writable_bytes(std::span(entry)));
    } catch (const FileError&) {
        return std::nullopt;
    }
    const std::string_view body = std::string_view(entry).substr(checksum_size);
    if (!entry.starts_with(checksum_line(body)) || !body.starts_with(key) || body[key.size()] != '\0') {
        return std::nullopt;
    }
    std::error_code ignored;
    fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
    return std::string(body.substr(key.size() + 1));
}

void DiskCache::store(std::string_view key, std::string_view value) const {
    const std::string body = std::string(key).append(1, '\0').append(value);
    const std::string entry = checksum_line(body) + body;
    try {
        // The folder holds code that gets executed, so nobody else may write there.
        if (fs::create_directories(folder_)) fs::permissions(folder_, fs::perms::owner_all);
        platform::NewFile file(path_of(key));
        file.write(0, std::as_bytes(std::span(entry)));
        file.commit();
        trim();
    } catch (const std::runtime_error&) {
        // The disk is read-only or full, or another process is trimming the cache too.
    }
}

void DiskCache::trim() const {
    struct Entry {
        fs::file_time_type used;
        std::uintmax_t size;
        fs::path path;
    };
    std::vector<Entry> entries;
    for (const fs::directory_entry& file : fs::directory_iterator(folder_)) {
        if (file.path().extension() == extension && file.is_regular_file())
            entries.push_back({file.last_write_time(), file.file_size(), file});
    }
    std::sort(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) { return a.used > b.used; });
    std::uintmax_t total = 0;
    for (const Entry& entry : entries) {
        total += entry.size;
        if (total > limit_) fs::remove(entry.path);
    }
}

}  // namespace pixweld::cuda
