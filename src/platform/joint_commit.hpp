// Changes an image and its sidecars at one moment, so that a kill leaves them all old or all new.
//
// A hidden folder beside the image gets `old/`, with hard links to the present files, `new/`, with the new
// files, and a symbolic link `current` to `old`. Each name is then replaced by a symbolic link through
// `current`, which changes nothing that a reader sees. One rename points `current` to `new`. Last, the new
// files take the place of the links, and the folder goes.
//
// Where the file system has no links, the old sidecars are moved aside, the image is replaced, and the new
// sidecars follow. A kill may then leave an image without its sidecars, but never with the wrong ones.
//
// Either way the folder lists the names, so that `finish_interrupted_commit` can tidy up after a kill.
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
    NewFile* file;  ///< It is finished. Null to remove what is at `path`.
};

/// Waits for any other commit of `image`, and then makes the changes that `choose` returns. So `choose` may
/// rely on what the sidecars hold. The first change is the image, and has a file.
void commit_jointly(const std::filesystem::path& image,
                    const std::function<std::span<const FileChange>()>& choose);

/// Makes plain files of what a killed commit of `image` has left: the old ones if the image is still old, and
/// else the new ones. Waits for a commit that is under way. If there is neither, it costs one system call.
void finish_interrupted_commit(const std::filesystem::path& image);

/// The link of an unfinished commit that `path` is or leads to, if any. It stands for a file of its own name.
std::optional<std::filesystem::path> link_of_commit(std::filesystem::path path);

/// The absolute name that `path` leads to, which need not exist. The link of a commit is not followed, as it
/// lasts only until that commit is finished.
std::filesystem::path resolve_links(const std::filesystem::path& path, std::error_code& error);

}  // namespace pixweld::platform
