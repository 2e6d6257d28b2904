#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "core/fork_safety.hpp"
#include "pixweld/error.hpp"
#include "platform/access.hpp"
#include "platform/files.hpp"
#include "platform/posix/descriptors.hpp"
#include "platform/posix/inheritance.hpp"
#include "platform/posix/temporaries.hpp"
#include "platform/system.hpp"

namespace pixweld::platform {

std::optional<FileStatus> status_of(const std::filesystem::path& path) {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0) return std::nullopt;
    return status_from(status);
}

std::filesystem::path scratch_path() {
    return std::filesystem::path(environment("TMPDIR").value_or("/tmp")) / "scratch";
}

// Delegating completes the object first, so that the destructor closes the file if this constructor throws.
File::File(const std::filesystem::path& path) : File() {
    // Without O_NONBLOCK, opening a pipe would wait for a writer.
    handle_ = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status {};
    if (handle_ < 0 || fstat(descriptor(handle_), &status) != 0) fail("open");
    if (!S_ISREG(status.st_mode)) {
        throw FileError(S_ISDIR(status.st_mode) ? "is a folder, not a file" : "is not a regular file");
    }
    size_ = static_cast<std::uint64_t>(status.st_size);
}

File::~File() {
    if (handle_ >= 0) close(descriptor(handle_));
}

std::size_t File::read(std::uint64_t offset, std::span<std::byte> bytes) const {
    std::size_t done = 0;
    while (done < bytes.size() && offset + done < size_) {
        const ssize_t count =
            pread(descriptor(handle_), &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
        if (count == 0) break;
        if (count < 0 && errno != EINTR) fail("read");
        if (count > 0) done += static_cast<std::size_t>(count);
    }
    return done;
}

NewFile::NewFile(std::filesystem::path path, std::filesystem::path rights_model)
    : path_(std::move(path)), rights_model_(std::move(rights_model)) {
    const bool replaces = access(path_.c_str(), F_OK) == 0;
    // Otherwise a name that is too long would be reported only after all the work is done.
    if (!replaces && errno == ENAMETOOLONG) fail("create the output");
    // The file starts private, as anyone who opened it before it inherits its rights could go on reading it.
    const mode_t mode =
        replaces || (!rights_model_.empty() && access(rights_model_.c_str(), F_OK) == 0) ? 0600 : 0666;
    // An unnamed file leaves nothing behind even after SIGKILL. Giving it a name later needs /proc.
    const bool can_name_later = fork_safe_static([] { return access("/proc/self/fd", X_OK) == 0; });
    const std::filesystem::path folder = path_.has_parent_path() ? path_.parent_path() : ".";
    if (can_name_later) handle_ = open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
    if (handle_ >= 0) return;
    temporary_ = create_temporary(path_, [&](const char* name) {
        handle_ = open(name, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
        return handle_ >= 0;
    });
}

NewFile::~NewFile() {
    if (!temporary_.empty()) remove_temporary(temporary_);
}

void NewFile::write(std::uint64_t offset, std::span<const std::byte> bytes) {
    while (!bytes.empty()) {
        const ssize_t count =
            pwrite(descriptor(handle_), bytes.data(), bytes.size(), static_cast<off_t>(offset));
        if (count < 0 && errno == EINTR) continue;
        if (count < 0) fail("write the output");
        offset += static_cast<std::uint64_t>(count);
        bytes = bytes.subspan(static_cast<std::size_t>(count));
    }
    size_ = std::max(size_, offset);
}

void NewFile::commit() { move_to(path_, finish()); }

bool NewFile::finish() {
    const int file = descriptor(handle_);
    const bool replaces = inherit_from(path_, file, Inheritance::access_and_attributes);
    if (replaces && is_write_protected(path_))
        throw FileError(
            fmt::format("cannot replace {}, which is write-protected", path_.filename().string()));
    const bool accompanies_older =
        !replaces && !rights_model_.empty() && inherit_from(rights_model_, file, Inheritance::access);
    // Flush before replacing, so that a power cut cannot lose both versions. A file that has no older version
    // skips the wait.
    if ((replaces || accompanies_older) && fdatasync(file) != 0 && errno != EINVAL) fail("write the output");
    return replaces;
}

void NewFile::move_to(const std::filesystem::path& name, bool replaces) {
    const int file = descriptor(handle_);
    if (temporary_.empty()) {
        const std::string unnamed = fmt::format("/proc/self/fd/{}", file);
        const auto link_as = [&unnamed](const char* link) {
            return linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, link, AT_SYMLINK_FOLLOW) == 0;
        };
        // Where nothing is replaced, link the file into place; replacing needs a rename. Closing a duplicate
        // first reveals any error that closing the file would.
        if (const int copy = replaces ? -1 : fcntl(file, F_DUPFD_CLOEXEC, 0); copy >= 0) {
            if (close(copy) != 0 && errno != EINTR) fail("write the output");
            if (link_as(name.c_str())) return;
        }
        temporary_ = create_temporary(path_, link_as);
    }
    // Network file systems report a full disk only on closing.
    handle_ = -1;
    if (close(file) != 0 && errno != EINTR) fail("write the output");
    rename_temporary(temporary_, name);
    temporary_.clear();
}

}  // namespace pixweld::platform
