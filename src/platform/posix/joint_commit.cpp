#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <string>
#include <vector>

#include "platform/joint_commit.hpp"
#include "platform/posix/descriptors.hpp"
#include "platform/posix/temporaries.hpp"

namespace pixweld::platform {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view commit_folder_prefix = ".pixweld-commit-";
/// How often a lookup is retried while other commits keep changing the name.
constexpr int max_attempts = 100;

/// Empty if `path` is not a symbolic link.
fs::path target_of_link(const fs::path& path) {
    std::error_code ignored;
    return fs::read_symlink(path, ignored);
}

/// The name of the commit folder whose `old`, `new` or `current` holds `file`. Empty if there is none.
std::string commit_folder_holding(const fs::path& file) {
    const std::string folder = file.parent_path().parent_path().filename();
    return folder.starts_with(commit_folder_prefix) ? folder : "";
}

/// The name of the commit folder that a link to `target` leads through. Empty if it is not a commit's link.
std::string commit_folder_in(const fs::path& target) {
    return target.parent_path().filename() == "current" ? commit_folder_holding(target) : "";
}

/// Whether the name exists, even as a symbolic link that leads nowhere.
bool has_entry(const fs::path& path) {
    struct stat status {};
    return lstat(path.c_str(), &status) == 0;
}

/// Throws a FileError if `result`, from a system call, is not 0.
void require_success(int result) {
    if (result != 0) fail("put the output in place");
}

/// Interprets the result of link or symlink. Returns false if such a link is not possible here, and throws on
/// any other failure.
bool is_link_made(int result) {
    if (result != 0 &&
        (errno == EPERM || errno == EOPNOTSUPP || errno == ENOSYS || errno == EXDEV || errno == EMLINK))
        return false;
    require_success(result);
    return true;
}

bool rename_if_present(const fs::path& from, const fs::path& to) {
    const int result = std::rename(from.c_str(), to.c_str());
    if (result != 0 && errno != ENOENT) require_success(result);
    return result == 0;
}

void unlink_if_present(const fs::path& path) {
    if (const int result = unlink(path.c_str()); result != 0 && errno != ENOENT) require_success(result);
}

/// Makes `link` refer to the same file as `name`, if `name` exists. Returns false if links are not possible.
bool link_old_file(const fs::path& name, const fs::path& link) {
    // A sidecar that is the user's own symbolic link must still be one if the commit is undone.
    const fs::path target = target_of_link(name);
    if (!target.empty() && commit_folder_in(target).empty())
        return is_link_made(symlink((name.parent_path() / target).c_str(), link.c_str()));
    // Another commit that writes the same sidecar may replace it during the lookup.
    for (int attempt = 1;; ++attempt) {
        const int result = linkat(AT_FDCWD, name.c_str(), AT_FDCWD, link.c_str(), AT_SYMLINK_FOLLOW);
        if (result == 0 || errno != ENOENT || attempt == max_attempts) return is_link_made(result);
        if (!status_of(name)) return true;
    }
}

/// The hidden commit folder of one image. Each file is named by its index in `names_`, and the image has
/// index 0.
class CommitFolder {
public:
    explicit CommitFolder(const fs::path& image)
        : name_(fmt::format("{}{:016x}", commit_folder_prefix, std::hash<std::string>()(image.filename()))),
          path_(image.parent_path() / name_) {}

    ~CommitFolder() { unlock(); }
    CommitFolder(const CommitFolder&) = delete;
    CommitFolder& operator=(const CommitFolder&) = delete;

    /// Waits for the folder's lock. Returns false if the folder does not exist, or was removed during the
    /// wait.
    bool lock() {
        lock_ = open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        if (lock_ < 0) return false;
        // Failure is ignored: on a file system without locks, two runs that write the same image cannot be
        // kept apart.
        while (flock(lock_, LOCK_EX) != 0 && errno == EINTR) {
        }
        // The previous holder may have removed the folder, and the name may now be another's.
        struct stat held {};
        const std::optional<FileStatus> named = status_of(path_);
        if (named && fstat(lock_, &held) == 0 && status_from(held).identity == named->identity) return true;
        unlock();
        errno = ENOENT;
        return false;
    }

    /// Completes or undoes whatever the locked folder records, and removes the folder. Returns the error
    /// that kept the folder from being removed, if any.
    std::error_code recover() {
        read_names();
        const fs::path side = target_of_link(path_ / "current");
        side.empty() ? recover_moves() : recover_links(side == "new" ? "new" : "old");
        return remove_folder();
    }

    void commit(const std::function<std::span<const FileChange>()>& choose) {
        create();
        try {
            const std::span<const FileChange> changes = choose();
            changes.size() == 1 ? changes[0].file->move_to(changes[0].path, /*replaces=*/false)
                                : commit_several(changes);
        } catch (...) {
            if (!try_to_recover() || !is_image_new_) throw;
            return;
        }
        remove_folder();
    }

private:
    void unlock() {
        if (lock_ < 0) return;
        // A forked child shares the descriptor, so closing alone would leave the lock with it.
        flock(lock_, LOCK_UN);
        close(lock_);
        lock_ = -1;
    }

    /// Cleans up after a failure without hiding that failure. A later run recovers whatever this cannot.
    bool try_to_recover() {
        try {
            recover();
            return true;
        } catch (const FileError&) {
            return false;
        }
    }

    /// Whether `name` is in the image's own folder.
    bool is_beside_image(const fs::path& name) const { return name.parent_path() == path_.parent_path(); }

    /// Creates the folder and locks it, after recovering any that a killed run left behind.
    void create() {
        while (true) {
            const bool is_new = mkdir(path_.c_str(), 0700) == 0;
            if (!is_new && errno != EEXIST) fail("put the output in place");
            if (!lock()) {
                if (errno != ENOENT) fail("put the output in place");
                continue;
            }
            // Before the lock was taken, another run may have created its own folder here and been killed.
            std::error_code ignored;
            if (is_new && fs::is_empty(path_, ignored)) break;
            // Only the error shows a failed removal. A folder that exists afterwards may be another run's.
            if (const std::error_code error = recover())
                throw FileError(fmt::format("cannot remove {}: {}", path_.string(), error.message()));
        }
    }

    /// The files are already in place, so a failure here does not fail the commit.
    std::error_code remove_folder() {
        std::error_code error;
        fs::remove(path_ / "names", error);
        if (!error) fs::remove_all(path_, error);
        unlock();
        return error;
    }

    /// Records the names as relative paths, as the parent folder may be moved before a later run recovers it.
    void write_names() const {
        std::string text;
        for (const fs::path& name : names_) text += name.lexically_relative(path_).native() + '\0';
        // With the older image as its rights model, the list is flushed to disk. A power cut must not leave
        // links without the list.
        NewFile list(path_ / "names", names_.front());
        list.write(0, std::as_bytes(std::span(text)));
        list.commit();
    }

    void read_names() {
        names_.clear();
        if (!has_entry(path_ / "names")) return;
        const File list(path_ / "names");
        std::string text(std::min<std::uint64_t>(list.size(), 1 << 20), '\0');
        list.read(0, std::as_writable_bytes(std::span(text)));
        for (std::size_t start = 0, end = 0; (end = text.find('\0', start)) != std::string::npos;
             start = end + 1)
            names_.push_back(path_ / text.substr(start, end - start));
    }

    /// The path of file `number` in the subfolder `side`, which is "old", "new" or "current".
    fs::path entry_path(const char* side, std::size_t number) const {
        return path_ / side / std::to_string(number);
    }

    /// Returns false if the files cannot be switched by links.
    bool link_old_files() const {
        for (const char* side : {"old", "new"}) {
            require_success(mkdir((path_ / side).c_str(), 0755));
            chmod((path_ / side).c_str(), 0755);
        }
        const auto volume_of = [](const fs::path& folder) {
            return status_of(folder).value_or(FileStatus{}).identity.volume;
        };
        for (std::size_t n = 0; n < names_.size(); ++n) {
            if (!is_beside_image(names_[n]) && volume_of(names_[n].parent_path()) != volume_of(path_))
                return false;
            if (!link_old_file(names_[n], entry_path("old", n))) return false;
        }
        return is_link_made(symlink("old", (path_ / "current").c_str()));
    }

    /// Atomically replaces `name` by a symbolic link to `target`.
    void replace_by_link(const fs::path& name, const fs::path& target) const {
        const fs::path link = path_ / "link";
        require_success(symlink(target.c_str(), link.c_str()));
        require_success(std::rename(link.c_str(), name.c_str()));
    }

    void commit_several(std::span<const FileChange> changes) {
        path_ = fs::canonical(path_);
        names_.clear();
        for (const FileChange& change : changes)
            names_.push_back(fs::canonical(fs::absolute(change.path).parent_path()) / change.path.filename());
        // Anyone who may read the files must be able to follow the links, whatever the umask. But a file from
        // another folder must not become reachable through this one.
        if (std::ranges::all_of(names_, [&](const fs::path& name) { return is_beside_image(name); }))
            fchmod(lock_, 0755);
        link_old_files() ? commit_by_links(changes) : commit_by_moves(changes);
    }

    void commit_by_links(std::span<const FileChange> changes) {
        write_names();
        for (std::size_t n = 0; n < changes.size(); ++n) {
            if (changes[n].file != nullptr)
                changes[n].file->move_to(entry_path("new", n), /*replaces=*/false);
        }
        for (std::size_t n = 0; n < changes.size(); ++n)
            replace_by_link(names_[n], entry_path("current", n).lexically_relative(names_[n].parent_path()));
        replace_by_link(path_ / "current", "new");
        is_image_new_ = true;
        for (std::size_t n = 0; n < changes.size(); ++n) {
            changes[n].file != nullptr
                ? require_success(std::rename(entry_path("new", n).c_str(), names_[n].c_str()))
                : unlink_if_present(names_[n]);
        }
    }

    /// Names that are not links of this commit are left alone: they were not reached, are already done, or
    /// have been written since.
    void recover_links(const char* side) const {
        for (std::size_t n = 0; n < names_.size(); ++n) {
            if (commit_folder_in(target_of_link(names_[n])) != name_) continue;
            if (!rename_if_present(entry_path(side, n), names_[n])) unlink_if_present(names_[n]);
        }
    }

    /// Where a file is staged if there are no links: beside its final name, as the names may be on different
    /// file systems.
    fs::path staged(const char* side, std::size_t number) const {
        return names_[number].parent_path() / fmt::format("{}-{}-{}", name_, side, number);
    }

    void commit_by_moves(std::span<const FileChange> changes) {
        write_names();
        for (std::size_t n = 0; n < changes.size(); ++n) {
            if (changes[n].file != nullptr) changes[n].file->move_to(staged("new", n), /*replaces=*/false);
        }
        for (std::size_t n = 1; n < changes.size(); ++n) rename_if_present(names_[n], staged("old", n));
        require_success(std::rename(staged("new", 0).c_str(), names_[0].c_str()));
        is_image_new_ = true;
        recover_moves();
    }

    /// The new image is staged first and removed last. While it is still staged, the commit is undone;
    /// otherwise it is completed.
    void recover_moves() const {
        if (names_.empty()) return;
        const bool is_old = has_entry(staged("new", 0));
        for (std::size_t n = 1; n < names_.size(); ++n) {
            rename_if_present(staged(is_old ? "old" : "new", n), names_[n]);
            unlink_if_present(staged(is_old ? "new" : "old", n));
        }
        unlink_if_present(staged("new", 0));
    }

    const std::string name_;
    fs::path path_;
    int lock_ = -1;              ///< The folder's descriptor, while it is locked.
    bool is_image_new_ = false;  ///< The image has been replaced, so recovery completes the commit.
    std::vector<fs::path> names_;
};

}  // namespace

void commit_jointly(const fs::path& image, const std::function<std::span<const FileChange>()>& choose) {
    without_interruption([&] { CommitFolder(image).commit(choose); });
}

void finish_interrupted_commit(const fs::path& image) {
    CommitFolder folder(image);
    if (folder.lock()) without_interruption([&] { folder.recover(); });
}

std::optional<fs::path> link_of_commit(fs::path path) {
    constexpr int max_links = 40;
    for (int n = 0; n < max_links; ++n) {
        const fs::path target = target_of_link(path);
        if (target.empty()) break;
        if (!commit_folder_in(target).empty()) return path;
        path = path.parent_path() / target;
    }
    return std::nullopt;
}

fs::path resolve_links(const fs::path& path, std::error_code& error) {
    for (int attempt = 1;; ++attempt) {
        if (const std::optional<fs::path> link = link_of_commit(path))
            return resolve_links(link->parent_path() / ".", error) / link->filename();
        // Two rounds are needed: the first stops at a folder that does not exist yet, and a ".." may lead
        // back out of it to more links.
        fs::path resolved = fs::absolute(path, error);
        for (int round = 0; round < 2 && !error; ++round) resolved = fs::weakly_canonical(resolved, error);
        // Retry if a commit that began after the check has led the lookup into its folder, which may be gone
        // again.
        const bool met_commit = error == std::errc::no_such_file_or_directory ||
                                !commit_folder_holding(resolved).empty() ||
                                (!target_of_link(resolved).empty() && status_of(resolved));
        if (!met_commit || attempt == max_attempts) return resolved;
    }
}

}  // namespace pixweld::platform
