#include "files/discover/listing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "codecs/extensions.hpp"
#include "codecs/unsupported_formats.hpp"
#include "files/discover/file_pairs.hpp"
#include "files/discover/search.hpp"
#include "files/discover/skipped_files.hpp"
#include "files/metadata/tags/descriptions.hpp"
#include "files/policy/containers.hpp"
#include "files/policy/unused_options.hpp"
#include "files/run/replacing.hpp"
#include "pixweld/error.hpp"
#include "platform/files.hpp"
#include "platform/joint_commit.hpp"

namespace pixweld {
namespace {

namespace fs = std::filesystem;
using platform::Direction;
using platform::FileIdentity;
using platform::FileStatus;
using platform::status_of;

bool is_folder(const std::optional<FileStatus>& status) {
    return status && status->kind == FileStatus::Kind::folder;
}

void check_options(const fs::path& output, const FileOptions& options) {
    if (output.empty() && !options.in_place)
        throw UsageError("the output has no name: give one, or replace the inputs with `--in-place`");
    if (options.allow_loss && !options.in_place)
        throw UsageError("`--allow-loss` applies to no file of this command: it needs `--in-place`");
    if (options.suffix.find_first_of(std::string_view("/\0", 2)) != std::string::npos) {
        throw UsageError("`--suffix` is part of a file's name, so it cannot contain '/'");
    }
    if (options.shard.index >= options.shard.count)
        throw UsageError("`--shard K/N` counts from 0, so K must be less than N");
}

void refuse_unsupported_output(const fs::path& output) {
    const std::optional<UnsupportedFormat> unsupported = unsupported_format_of(output);
    if (!unsupported) return;
    throw UsageError(fmt::format(
        "cannot write {0}, as {1} files are not supported: `pixweld formats` lists those that are, and {0}/ "
        "names a folder",
        output.string(), unsupported->name));
}

/// Whether an existing output is non-empty and at least as new as its input.
bool is_up_to_date(const FileStatus& output, const FilePair& pair) {
    return output.size > 0 && (pair.piped || !pair.status || output.modified >= pair.status->modified);
}

class Lister {
public:
    Lister(const fs::path& output, const FileOptions& options)
        : output_(output),
          options_(options),
          output_is_pipe_(platform::is_stream(output)),
          resolved_output_(output_is_pipe_ || output.empty() ? output : resolve_output(output)),
          output_status_(status_of(resolved_output_, Direction::out)),
          container_(chosen_container(options)) {}

    Listing list(const std::vector<fs::path>& named, const std::vector<fs::path>& kernel_paths) && {
        const std::vector<fs::path> inputs = without_sidecars(named, listing_.passed_over);
        const bool one_file = inputs.size() == 1 && !is_folder(status_of(inputs[0], Direction::in));
        if (output_is_pipe_ && !one_file)
            throw UsageError(
                fmt::format("the output {} is a pipe, which takes one input file", output_.string()));
        const bool names_file = extension_of(output_) != Extension::unknown ||
                                (container_ == Container::raw && output_.has_filename());
        const bool to_file = output_is_pipe_ || (one_file && names_file && !is_folder(output_status_));
        // Raw samples are often named .img, which would otherwise be refused as an unsupported format.
        const bool is_raw_img = container_ == Container::raw && output_.extension() == ".img";
        if (!output_is_pipe_ && !is_raw_img && !is_folder(output_status_)) refuse_unsupported_output(output_);
        if (to_file) {
            add_only_file(inputs[0]);
        } else {
            if (output_status_ && !is_folder(output_status_)) {
                throw UsageError(
                    fmt::format("the output {} must be a folder, but is a file", output_.string()));
            }
            for (const fs::path& input : inputs) add_input(input);
            listing_.folder = resolved_output_;
        }
        if (pairs_.empty()) refuse_empty_batch();
        for (const fs::path& kernel_file : kernel_paths) {
            if (const std::optional<FileStatus> status = status_of(kernel_file))
                kernel_files_.emplace(status->identity, &kernel_file);
        }
        build_listing();
        refuse_unused_options(pairs_, container_, options_);
        return std::move(listing_);
    }

private:
    [[noreturn]] void refuse_empty_batch() const {
        const PassedOver& others = listing_.passed_over;
        throw UsageError(fmt::format(
            "there are no images among the inputs{}{}", others.empty() ? "" : ", only " + describe(others),
            !options_.recursive && others.contains("subfolder") ? "; `--recursive` looks in subfolders too"
                                                                : ""));
    }

    /// Adds the one input of a batch whose output is a file or a pipe.
    void add_only_file(const fs::path& input) {
        if (!options_.suffix.empty())
            throw UsageError("`--suffix` applies to no file of this command: it needs an output folder");
        if (output_is_pipe_ && options_.skip_existing)
            throw UsageError("`--skip-existing` applies to no file of this command: the output is a pipe");
        container_ = chosen_container(options_, output_);
        add({.input = input,
             .output = output_,
             .destination = resolved_output_,
             .status = status_of(input, Direction::in),
             .shard_key = shard_key_of(input.filename().native()),
             .piped = platform::is_stream(input)});
        if (!output_is_pipe_) listing_.folder = resolved_output_.parent_path();
    }

    /// Adds a file, or the images in a folder, to a batch whose outputs go into folders.
    void add_input(const fs::path& input) {
        if (output_.empty() && platform::is_stream(input)) {
            throw UsageError(fmt::format("{} is a pipe, which cannot be replaced: name an output with -o",
                                         input.string()));
        }
        if (input == "-") {
            throw UsageError(
                fmt::format("standard input has no name for a file in the folder {}: name an output file, "
                            "such as out.y4m",
                            output_.string()));
        }
        const std::optional<FileStatus> status = status_of(input, Direction::in);
        if (!is_folder(status)) {
            add_to_folder(input, status, {});
            pairs_.back().piped = platform::is_stream(input);
            return;
        }
        if (options_.raw)
            throw UsageError(fmt::format(
                "{} is a folder, but raw frames are read only from files that are named", input.string()));
        for (const FoundFile& file : search_folder(input, options_.recursive, resolved_output_,
                                                   listing_.passed_over, listing_.notes)) {
            const fs::path path = file.path.empty() ? input : input / file.path;
            std::string error = file.error.empty() ? unreadable_format(path) : file.error;
            if (error.empty()) {
                add_to_folder(path, file.status, fs::path(file.path).parent_path());
            } else {
                pairs_.push_back(
                    {.input = path, .error = std::move(error), .shard_key = shard_key_of(file.path)});
            }
        }
    }

    /// The canonical path of `folder`, ending in a slash. If it cannot be resolved it is used as given, and
    /// its files fail when they are opened.
    const std::string& resolve_folder(const fs::path& folder) {
        const auto [entry, is_new] = folders_.try_emplace(folder.native());
        if (!is_new) return entry->second;
        std::error_code error;
        const fs::path resolved = fs::weakly_canonical(folder.empty() ? "." : folder, error);
        entry->second = (error ? folder : resolved) / "";
        return entry->second;
    }

    /// `below` is the subfolder of the output folder in which the result goes.
    void add_to_folder(const fs::path& input, const std::optional<FileStatus>& status,
                       const fs::path& below) {
        const std::string name = name_in_folder(input, options_);
        const bool beside = output_.empty();
        FilePair pair{.input = input,
                      .output = (beside ? input.parent_path() : output_ / below) / name,
                      .status = status,
                      .shard_key = shard_key_of((below / input.filename()).native())};
        pair.source = resolve_folder(input.parent_path()) + input.filename().native();
        pair.destination = resolve_folder(beside ? input.parent_path() : resolved_output_ / below) + name;
        try {
            std::error_code ignored;
            if ((beside || output_status_) && fs::is_symlink(pair.destination, ignored)) {
                // The symbolic link of an unfinished commit resolves to itself.
                std::string target = resolve_output(pair.destination);
                pair.output_is_link = target != pair.destination;
                pair.destination = std::move(target);
            }
        } catch (const UsageError& error) {
            pair.error = error.what();
        }
        add(std::move(pair));
    }

    /// An input without a status is opened, only to get the system's reason as its error.
    void add(FilePair pair) {
        try {
            if (!pair.status) platform::File attempt(pair.input);
        } catch (const FileError& error) {
            pair.error = error.what();
        }
        pairs_.push_back(std::move(pair));
    }

    void build_listing() {
        // A file that looks like an earlier output may be someone's original. It is therefore never replaced,
        // and it is left unread only if the batch may really have been started before.
        const bool may_have_begun = options_.skip_existing || options_.shard.count > 1;
        const std::vector<FilePair> outputs =
            may_have_begun ? remove_earlier_outputs(pairs_) : std::vector<FilePair>();
        if (!outputs.empty()) {
            listing_.notes.insert(fmt::format(
                "{}{} not read, being the output of another input", outputs.front().input,
                outputs.size() > 1 ? fmt::format(" and {} more were", outputs.size() - 1) : " was"));
        }
        check_collisions(pairs_);
        find_siblings(pairs_);
        find_same_stem_outputs(pairs_);
        const auto protect = [&](const FilePair& each) {
            if (each.status) inputs_.emplace(each.status->identity, each.input);
        };
        std::ranges::for_each(pairs_, protect);
        if (!options_.skip_existing) std::ranges::for_each(outputs, protect);

        const std::vector<FilePair*> shard_pairs = pairs_in_shard(pairs_, options_.shard);
        listing_.files.reserve(shard_pairs.size());
        companion_finder_ = std::make_unique<SidecarFinder>(shard_pairs.size());
        for (const FilePair* pair : shard_pairs) add_to_listing(*pair);
        const auto sidecar_finder = std::make_shared<SidecarFinder>(shard_pairs.size());
        for (ListedFile& file : listing_.files) file.sidecar_finder = sidecar_finder;
        if (options_.shard.count > 1) {
            listing_.notes.insert(fmt::format("shard {}/{} has {} of the {} inputs", options_.shard.index,
                                              options_.shard.count, shard_pairs.size(), pairs_.size()));
        }
    }

    void add_to_listing(const FilePair& pair) {
        ListedFile& file = listing_.files.emplace_back();
        FileResult& result = file.result;
        result = {.input = pair.input, .output = pair.output, .error = pair.error};
        file.destination = pair.destination;
        file.size = pair.status ? pair.status->size : 0;
        file.container = container_;
        file.siblings = pair.siblings;
        file.same_stem_outputs = pair.same_stem_outputs;
        file.piped_input = pair.piped;
        file.piped_output = output_is_pipe_;
        file.pending = result.error.empty();
        try {
            if (file.pending) examine_output(pair, file);
        } catch (const FileError& error) {
            result.error = error.what();
            file.pending = false;
        }
    }

    /// Checks that an existing output may be replaced, or marks the file as skipped if that is up to date.
    void examine_output(const FilePair& pair, ListedFile& file) {
        finish_interrupted_commits(pair.piped ? "" : pair.input, output_is_pipe_ ? "" : file.destination);
        const std::optional<FileStatus> existing = status_of(file.destination, Direction::out);
        if (existing) check_replacement(pair, *existing);
        if (!existing || output_is_pipe_) return;
        if (options_.skip_existing && is_up_to_date(*existing, pair) &&
            !lacks_companion(pair.input, pair.output, *companion_finder_)) {
            file.result.status = FileResult::Status::skipped;
            file.pending = false;
            return;
        }
        check_may_replace(pair.output, file.destination, *existing);
        if (existing->link_count > 1)
            listing_.notes.insert("an older output has other hard links, which keep its old content");
    }

    bool is_own_input(const FilePair& pair, const FileStatus& existing) const {
        return pair.status && existing.identity == pair.status->identity && !output_is_pipe_;
    }

    /// Throws a UsageError if the `existing` output is a file that the batch reads, unless that is allowed.
    void check_replacement(const FilePair& pair, const FileStatus& existing) const {
        // A terminal or a socket may be both the input and the output.
        if (output_is_pipe_ && existing.kind == FileStatus::Kind::device) return;

        if (const auto kernel_file = kernel_files_.find(existing.identity);
            kernel_file != kernel_files_.end()) {
            throw UsageError(fmt::format(
                "the output {} would replace the kernel file {}: choose another output or a `--suffix`",
                pair.output, kernel_file->second->string()));
        }
        const bool own_input = is_own_input(pair, existing);
        if (const auto input = inputs_.find(existing.identity);
            input != inputs_.end() && !(own_input && options_.in_place)) {
            const bool could_resume = !output_is_pipe_ && !options_.skip_existing;
            throw UsageError(fmt::format(
                "the output {} would replace the input {}: choose another output or a `--suffix`{}",
                pair.output, input->second,
                own_input      ? ", or allow it with `--in-place`"
                : could_resume ? ", or if an earlier run wrote it, resume with `--skip-existing`"
                               : ""));
        }
        if (own_input && options_.skip_existing) {
            throw UsageError(
                "`--skip-existing` cannot resume `--in-place` work: every output exists from the start");
        }
    }

    const fs::path& output_;
    const FileOptions& options_;
    const bool output_is_pipe_;  ///< The output is a pipe.
    fs::path resolved_output_;
    std::optional<FileStatus> output_status_;
    std::optional<Container> container_;
    std::map<std::string, std::string> folders_;  ///< A cache for `resolve_folder`.
    std::vector<FilePair> pairs_;                 ///< The pairs of all shards.
    std::map<FileIdentity, const fs::path*> kernel_files_;
    /// The files that no other input's output may replace.
    std::map<FileIdentity, std::string_view> inputs_;
    /// Separate from the jobs' finder, which must not cache a folder's entries before interrupted commits in
    /// it are finished.
    std::unique_ptr<SidecarFinder> companion_finder_;
    Listing listing_;
};

}  // namespace

fs::path resolve_output(const fs::path& path) {
    std::error_code error;
    const fs::path resolved = platform::resolve_links(path, error);
    if (error)
        throw UsageError(fmt::format("cannot use {} as an output: {}", path.string(), error.message()));
    return resolved.has_filename() ? resolved : resolved.parent_path();
}

Listing list_files(const std::vector<fs::path>& inputs, const fs::path& output,
                   const std::vector<fs::path>& kernel_paths, const FileOptions& options) {
    check_options(output, options);
    return Lister(output, options).list(inputs, kernel_paths);
}

}  // namespace pixweld
