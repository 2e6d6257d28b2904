#include "codecs/output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <vector>

#include "platform/access.hpp"
#include "platform/joint_commit.hpp"

namespace pixweld {
namespace {

/// Whether `file` holds the same bytes as the file that it would replace.
bool changes_nothing(const platform::NewFile& file) {
    const std::optional<platform::FileStatus> status = platform::status_of(file.path());
    if (!status || status->size != file.size() || platform::link_of_commit(file.path())) return false;
    try {
        const platform::File older(file.path());
        std::vector<std::byte> new_bytes(std::min<std::uint64_t>(file.size(), 1 << 16));
        std::vector<std::byte> old_bytes(new_bytes.size());
        for (std::uint64_t offset = 0; offset < file.size(); offset += new_bytes.size()) {
            if (file.read(offset, new_bytes) != older.read(offset, old_bytes) || new_bytes != old_bytes)
                return false;
        }
        return older.size() == file.size();
    } catch (const FileError&) {
        return false;
    }
}

/// Throws if a sidecar at `path` must not be replaced. Returns whether there is one.
bool check_replaceable(const std::filesystem::path& path) {
    const std::optional<platform::FileStatus> status = platform::status_of(path);
    if (!status) return false;
    if (status->kind != platform::FileStatus::Kind::file)
        throw FileError(fmt::format("the output's sidecar {} is not a regular file", path.string()));
    if (platform::is_write_protected(path))
        throw FileError(fmt::format("the output's sidecar {} is write-protected", path.string()));
    return true;
}

}  // namespace

Output::Output(std::filesystem::path path, bool piped, platform::CancelCheck cancel_check, Sink sink)
    : path_(std::move(path)), sink_(std::move(sink)) {
    if (!piped) return;
    pipe_.emplace(path_, std::move(cancel_check));
    sink_ = [this](std::span<const std::byte> bytes) { pipe_->write(bytes); };
}

void Output::append(std::span<const std::byte> bytes) {
    sink_ ? sink_(bytes) : file().write(file().size(), bytes);
}

platform::NewFile& Output::file() {
    if (file_) return *file_;
    if (sink_ || (owner_ != nullptr && owner_->sink_)) return file_.emplace(platform::scratch_path());
    std::error_code error;
    if (path_.has_parent_path()) std::filesystem::create_directories(path_.parent_path(), error);
    if (error) throw FileError("cannot create the output's folder: " + error.message());
    return file_.emplace(path_, owner_ != nullptr ? owner_->path_ : "");
}

Output& Output::add_sidecar(std::filesystem::path path) {
    Output& sidecar = *sidecars_.emplace_back(
        std::make_unique<Output>(std::move(path), /*piped=*/false, /*cancel_check=*/nullptr));
    sidecar.owner_ = this;
    return sidecar;
}

void Output::commit_files() {
    std::vector<platform::FileChange> changes = {{path_, &file()}};
    const bool replaces = file().finish();
    // An output that is reached through a link has two names, so two sidecar paths may denote one file.
    std::set<std::filesystem::path> seen;
    const auto is_first_occurrence = [&](const std::filesystem::path& path) {
        std::error_code ignored;
        return seen.insert(weakly_canonical(absolute(path).parent_path(), ignored) / path.filename()).second;
    };
    const auto add_if_changed = [&](platform::NewFile* sidecar) {
        if (changes_nothing(*sidecar)) return false;
        check_replaceable(sidecar->path());
        sidecar->finish();
        changes.push_back({sidecar->path(), sidecar});
        return true;
    };
    std::vector<platform::NewFile*> unchanged;
    for (const std::unique_ptr<Output>& sidecar : sidecars_) {
        if (is_first_occurrence(sidecar->path_) && !add_if_changed(&sidecar->file()))
            unchanged.push_back(&sidecar->file());
    }
    for (const std::filesystem::path& path : removed_) {
        if (is_first_occurrence(path) && check_replaceable(path)) changes.push_back({path, nullptr});
    }
    // Finishing the files waits for the disk. The check comes after that, as the input may change meanwhile.
    if (commit_check_) commit_check_();
    if (changes.size() == 1 && unchanged.empty()) return file().move_to(path_, replaces);
    platform::commit_jointly(path_, [&] {
        // Another run that writes this image may have changed a sidecar since it was compared.
        std::ranges::for_each(unchanged, add_if_changed);
        return std::span<const platform::FileChange>(changes);
    });
}

void Output::commit() {
    if (owner_ != nullptr) return;
    if (!sink_) return commit_files();
    if (commit_check_) commit_check_();
    // The reader of a named pipe waits for it to be opened, even if nothing is written.
    sink_({});
    if (!file_) return;
    std::vector<std::byte> piece(1 << 20);
    std::uint64_t offset = 0;
    while (const std::size_t count = file_->read(offset, piece)) {
        sink_({piece.data(), count});
        offset += count;
    }
}

void Output::check() {
    if (pipe_) pipe_->check();
}

}  // namespace pixweld
