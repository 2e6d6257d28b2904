// Replaces an image and its sidecar files in one atomic step, so that a killed process leaves them all old or
// all new.
//
// A hidden folder beside the image gets `old/`, with hard links to the present files, `new/`, with the new
// files, and a symbolic link `current` to `old`. Each name is then replaced by a symbolic link through
// `current`, which changes nothing that a reader sees. One rename points `current` to `new`. Finally the new
// files replace the links, and the folder is removed.
//
// On a file system without links, the old sidecars are moved aside, the image is replaced, and the new
// sidecars follow. A kill may then leave an image without its sidecars, but never with the wrong ones.
//
// In both cases the folder lists the names, so that `finish_interrupted_commit` can clean up after a kill.
// Failures are FileErrors that give the cause.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>

#include "platform/files.hpp"

namespace pixweld::platform {

struct FileChange {
    std::filesystem::path path;
    NewFile* file;  ///< `finish` must have been called. Null to remove the file at `path`.
};

/// Waits for any other commit of `image`, and then makes the changes that `choose` returns. `choose` runs
/// under the lock, so it may rely on the sidecars' contents. The first change must be the image, with a file.
void commit_jointly(const std::filesystem::path& image,
                    const std::function<std::span<const FileChange>()>& choose);

/// Turns what a killed commit of `image` left behind into regular files: the old ones if the image is still
/// old, and otherwise the new ones. Waits for a commit that is in progress. With nothing to do, it costs one
/// system call.
void finish_interrupted_commit(const std::filesystem::path& image);

/// If `path` is, or leads to, a symbolic link made by an unfinished commit, returns that link. Treat it as a
/// regular file of that name.
std::optional<std::filesystem::path> link_of_commit(std::filesystem::path path);

/// The absolute path that `path` resolves to, which need not exist. A commit's link is not followed, as it
/// lasts only until that commit is finished.
std::filesystem::path resolve_links(const std::filesystem::path& path, std::error_code& error);

}  // namespace pixweld::platform
