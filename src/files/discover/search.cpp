#include "files/discover/search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "files/discover/skipped_files.hpp"
#include "platform/joint_commit.hpp"

namespace pixweld {
namespace {

namespace fs = std::filesystem;

/// Orders paths component by component, as std::filesystem::path does.
bool is_found_earlier(const FoundFile& first, const FoundFile& second) {
    const auto rank = [](char symbol) { return symbol == '/' ? 0 : static_cast<unsigned char>(symbol); };
    return std::ranges::lexicographical_compare(first.path, second.path, {}, rank, rank);
}

class FolderSearch {
public:
    FolderSearch(const fs::path& root, bool recursive, const fs::path& output, PassedOver& passed_over,
                 std::set<std::string>& notes)
        : root_(root), recursive_(recursive), output_(output), passed_over_(passed_over), notes_(notes) {}

    std::vector<FoundFile> run() && {
        std::error_code ignored;
        resolved_root_ = fs::canonical(root_, ignored);
        if (const auto status = platform::status_of(root_)) visited_.insert(status->identity);
        read("");
        // Symbolic links are followed last, so that a folder is found by its real name if it has one in the
        // tree.
        for (; !links_.empty(); links_.pop_front()) descend(links_.front());

        if (repeats_ > 0) {
            notes_.insert(fmt::format(
                "{}{} not followed, being a link to a folder that is already read or that holds the input",
                first_repeat_.string(),
                repeats_ > 1 ? fmt::format(" and {} more were", repeats_ - 1) : " was"));
        }
        std::sort(found_.begin(), found_.end(), is_found_earlier);
        return std::move(found_);
    }

private:
    /// Lists one folder, whose path relative to the root is `below`, and descends into its real subfolders.
    void read(const std::string& below) {
        const fs::path folder = below.empty() ? root_ : root_ / below;
        const std::string prefix = below.empty() ? "" : below + '/';
        const std::size_t found_before = found_.size();
        std::set<std::string> subfolders;
        std::vector<std::string> sidecars;
        std::error_code error;
        for (fs::directory_iterator entry(folder, error); entry != fs::directory_iterator();
             entry.increment(error)) {
            const fs::path name = entry->path().filename();
            if (name.native().starts_with('.')) {
                ++passed_over_["hidden"];
                continue;
            }
            const bool is_input = is_input_name(name);
            const auto status = is_input ? platform::status_of(entry->path()) : std::nullopt;
            // If an entry cannot be examined, the directory listing may still say whether it is a folder.
            std::error_code ignored;
            if (status ? status->kind == platform::FileStatus::Kind::folder : entry->is_directory(ignored)) {
                subfolders.insert(prefix + name.native());
            } else if (is_input) {
                // The dangling link of a commit is an output that is about to appear, or that a killed run
                // never completed.
                if (!status && platform::link_of_commit(entry->path())) continue;
                found_.push_back({prefix + name.native(), status});
            } else if (may_have_owner(name)) {
                sidecars.push_back(prefix + name.native());
            } else {
                ++passed_over_[kind_of_file(name)];
            }
        }
        count_orphans(sidecars, std::span(found_).subspan(found_before));
        if (error) found_.push_back({.path = below, .error = "cannot read the folder: " + error.message()});

        for (const std::string& subfolder : subfolders) {
            std::error_code ignored;
            if (!recursive_) {
                ++passed_over_["subfolder"];
            } else if (fs::is_symlink(root_ / subfolder, ignored)) {
                links_.push_back(subfolder);
            } else {
                descend(subfolder);
            }
        }
    }

    /// Counts as skipped those `sidecars` that belong to none of the `images`.
    void count_orphans(const std::vector<std::string>& sidecars, std::span<const FoundFile> images) {
        if (sidecars.empty()) return;
        SidecarOwners owners;
        for (const FoundFile& image : images) owners.add_image(root_ / image.path);
        for (const std::string& sidecar : sidecars) {
            if (!owners.own(root_ / sidecar)) ++passed_over_[kind_of_file(sidecar)];
        }
    }

    /// Reads a subfolder, unless it is in the output folder, contains the root, or has been read already.
    void descend(const std::string& below) {
        const fs::path folder = root_ / below;
        std::error_code error;
        const fs::path resolved = fs::canonical(folder, error);
        const std::optional<platform::FileStatus> status = platform::status_of(folder);
        if (error || !status) return read(below);

        // Paths are compared instead of file identities, because another shard may have created the output
        // folder only a moment ago.
        if (!output_.empty() && lies_within(resolved, output_) && !lies_within(resolved_root_, output_)) {
            notes_.insert(fmt::format("{} is {}the output folder, so it was not read", folder.string(),
                                      resolved == output_ ? "" : "in "));
        } else if (!lies_within(resolved_root_, resolved) && visited_.insert(status->identity).second) {
            return read(below);
        } else if (repeats_++ == 0) {
            first_repeat_ = folder;
        }
        ++passed_over_["subfolder"];
    }

    const fs::path& root_;
    const bool recursive_;
    const fs::path& output_;
    PassedOver& passed_over_;
    std::set<std::string>& notes_;
    fs::path resolved_root_;
    std::set<platform::FileIdentity> visited_;
    std::deque<std::string> links_;  ///< Symbolic links to folders that are still to be followed.
    std::size_t repeats_ = 0;        ///< How many links were not followed because they would repeat a folder.
    fs::path first_repeat_;
    std::vector<FoundFile> found_;
};

}  // namespace

bool lies_within(const fs::path& path, const fs::path& folder) {
    return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first == folder.end();
}

std::vector<FoundFile> search_folder(const fs::path& folder, bool recursive, const fs::path& output,
                                     PassedOver& passed_over, std::set<std::string>& notes) {
    return FolderSearch(folder, recursive, output, passed_over, notes).run();
}

}  // namespace pixweld
