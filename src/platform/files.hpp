// Files that are read at any offset, and files that appear whole or not at all.
// Failures are FileErrors that give the cause; the caller adds which file it was.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>

namespace pixweld::platform {

/// Equal for all names of one file, through links of either kind.
struct FileIdentity {
    std::uint64_t volume;
    std::uint64_t index;

    bool operator==(const FileIdentity&) const = default;
    bool operator<(const FileIdentity& other) const {
        return volume != other.volume ? volume < other.volume : index < other.index;
    }
};

struct FileStatus {
    enum class Kind { file, folder, pipe, device, other };

    Kind kind;
    FileIdentity identity;
    std::uint64_t size;
    std::int64_t modified = 0;  ///< When its content was last written, in nanoseconds. Anyone may set this.
    std::int64_t changed = 0;   ///< When anything about it last changed, such as `modified` or `names`.
    std::uint32_t names = 1;    ///< The number of its hard links.
};

/// Follows links. Unset if there is nothing there that can be reached.
std::optional<FileStatus> status_of(const std::filesystem::path& path);

/// For a NewFile that is never committed.
std::filesystem::path scratch_path();

class File {
public:
    /// Opens a regular file for reading.
    explicit File(const std::filesystem::path& path);
    ~File();
    File(const File&) = delete;
    File& operator=(const File&) = delete;

    std::uint64_t size() const { return size_; }

    /// Fills `bytes`, unless the file ends first. Returns how many it read.
    std::size_t read(std::uint64_t offset, std::span<std::byte> bytes) const;

protected:
    File() = default;

    std::intptr_t handle_ = -1;
    std::uint64_t size_ = 0;
};

/// Takes the place of `path` on `commit`. Until then, and if that never happens, nothing there changes.
class NewFile : public File {
public:
    /// It gets the access rights of the file that it replaces. If there is none, it is no more open than the
    /// file at `guide`, if there is one.
    explicit NewFile(std::filesystem::path path, std::filesystem::path guide = {});
    ~NewFile();
    NewFile(const NewFile&) = delete;
    NewFile& operator=(const NewFile&) = delete;

    const std::filesystem::path& path() const { return path_; }

    void write(std::uint64_t offset, std::span<const std::byte> bytes);

    /// Fails if the file that it would replace is write-protected.
    void commit();

    // The halves of `commit`, for files that change together. `finish` does all that is slow or likely to
    // fail, and returns whether there is a file to replace. `move_to` takes a name on the same file system.
    bool finish();
    void move_to(const std::filesystem::path& name, bool replaces);

private:
    std::filesystem::path path_;
    std::filesystem::path guide_;
    std::filesystem::path temporary_;  ///< Empty while the file has no name.
};

}  // namespace pixweld::platform
