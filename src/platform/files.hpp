// Regular files: File reads at any offset, and NewFile writes a file that appears atomically. Failures are
// FileErrors that give the cause; the caller adds the file's name.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>

namespace pixweld::platform {

/// Equal for all names of one file, whether they are hard or symbolic links.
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
    /// When the content was last written, in nanoseconds. Programs can set this to any value.
    std::int64_t modified = 0;
    std::int64_t changed = 0;      ///< When the content or any attribute last changed.
    std::uint32_t link_count = 1;  ///< The number of hard links.
};

/// Follows symbolic links. Unset if the path does not exist or cannot be reached.
std::optional<FileStatus> status_of(const std::filesystem::path& path);

/// A path in the folder for temporary files, to construct a NewFile that is never committed.
std::filesystem::path scratch_path();

/// An open regular file. Several threads may read it at once.
class File {
public:
    /// Opens a regular file for reading.
    explicit File(const std::filesystem::path& path);
    ~File();
    File(const File&) = delete;
    File& operator=(const File&) = delete;

    std::uint64_t size() const { return size_; }

    /// Fills `bytes`, unless the file ends first. Returns the number of bytes read.
    std::size_t read(std::uint64_t offset, std::span<std::byte> bytes) const;

protected:
    File() = default;

    std::intptr_t handle_ = -1;
    std::uint64_t size_ = 0;
};

/// A file that atomically replaces `path` on `commit`. Until then nothing at `path` changes, and without a
/// commit the new file is discarded.
class NewFile : public File {
public:
    /// The file inherits the access rights of the one that it replaces. If it replaces none, its rights are
    /// no wider than those of `rights_model`, if that file exists.
    explicit NewFile(std::filesystem::path path, std::filesystem::path rights_model = {});
    ~NewFile();
    NewFile(const NewFile&) = delete;
    NewFile& operator=(const NewFile&) = delete;

    const std::filesystem::path& path() const { return path_; }

    void write(std::uint64_t offset, std::span<const std::byte> bytes);

    /// Throws if the file to be replaced is write-protected.
    void commit();

    // The two halves of `commit`, for files that must change together. `finish` does everything that is slow
    // or likely to fail, and returns whether there is a file to replace. `move_to` needs a name on the same
    // file system.
    bool finish();
    void move_to(const std::filesystem::path& name, bool replaces);

private:
    std::filesystem::path path_;
    std::filesystem::path rights_model_;
    std::filesystem::path temporary_;  ///< Empty while the file has no name.
};

}  // namespace pixweld::platform
