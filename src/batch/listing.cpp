#include "batch/listing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "batch/assignments.hpp"
#include "batch/containers.hpp"
#include "batch/search.hpp"
#include "batch/sidecars.hpp"
#include "codecs/extensions.hpp"
#include "pixweld/error.hpp"
#include "platform/files.hpp"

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
    if (output.empty()) throw UsageError("the output has no name");
    if (options.suffix.find_first_of(std::string_view("/\0", 2)) != std::string::npos) {
        throw UsageError("--suffix is part of a file's name, so it cannot contain '/'");
    }
    if (options.shard.index >= options.shard.count)
        throw UsageError("--shard K/N counts from 0, so K must be less than N");
}

class Lister {
public:
    Lister(const fs::path& output, const FileOptions& options)
        : output_(output),
          options_(options),
          piped_(platform::is_stream(output)),
          resolved_(piped_ ? output : resolve_output(output)),
          output_status_(status_of(resolved_, Direction::out)),
          container_(chosen_container(options)) {}

    Listing list(const std::vector<fs::path>& inputs, const std::vector<fs::path>& kernels) && {
        const bool one_file = inputs.size() == 1 && !is_folder(status_of(inputs[0], Direction::in));
        if (piped_ && !one_file)
            throw UsageError(
                fmt::format("the output {} is a pipe, which takes one input file", output_.string()));
        const bool names_file = extension_of(output_) != Extension::unknown ||
                                (container_ == Container::raw && output_.has_filename());
        if (piped_ || (one_file && names_file && !is_folder(output_status_))) {
            container_ = chosen_container(options_, output_);
            add({.input = inputs[0],
                 .output = output_,
                 .destination = resolved_,
                 .status = status_of(inputs[0], Direction::in),
                 .piped = platform::is_stream(inputs[0])});
            if (!piped_) listing_.folder = resolved_.parent_path();
        } else {
            if (output_status_ && !is_folder(output_status_)) {
                throw UsageError(
                    fmt::format("the output {} must be a folder, but is a file", output_.string()));
            }
            for (const fs::path& input : inputs) add_input(input);
            listing_.folder = resolved_;
        }
        if (all_.empty()) {
            throw UsageError(
                options_.recursive
                    ? "there are no images among the inputs"
                    : "there are no images among the inputs; --recursive looks in subfolders too");
        }
        for (const fs::path& kernel : kernels) {
            if (const std::optional<FileStatus> status = status_of(kernel))
                kernels_.emplace(status->identity, &kernel);
        }
        settle();
        return std::move(listing_);
    }

private:
    void add_input(const fs::path& input) {
        if (input == "-") {
            throw UsageError(
                fmt::format("standard input has no name for a file in the folder {}: name an output file, "
                            "such as out.y4m",
                            output_.string()));
        }
        const std::optional<FileStatus> status = status_of(input, Direction::in);
        if (!is_folder(status)) {
            add_to_folder(input, status, {});
            all_.back().piped = platform::is_stream(input);
            return;
        }
        if (options_.raw)
            throw UsageError(fmt::format(
                "{} is a folder, but raw frames are read only from files that are named", input.string()));
        for (const FoundFile& file : search_folder(input, options_.recursive, resolved_, listing_.notes)) {
            if (file.error.empty()) {
                add_to_folder(input / file.path, file.status, fs::path(file.path).parent_path());
            } else {
                all_.push_back({.input = file.path.empty() ? input : input / file.path, .error = file.error});
            }
        }
    }

    /// With a slash at its end. One that cannot be resolved fails its files when they are opened.
    const std::string& resolve_folder(const fs::path& folder) {
        const auto [entry, fresh] = folders_.try_emplace(folder.native());
        if (!fresh) return entry->second;
        std::error_code error;
        const fs::path resolved = fs::weakly_canonical(folder.empty() ? "." : folder, error);
        entry->second = (error ? folder : resolved) / "";
        return entry->second;
    }

    void add_to_folder(const fs::path& input, const std::optional<FileStatus>& status,
                       const fs::path& below) {
        const std::string name =
            input.stem().string() + options_.suffix + extension_in_folder(input, options_);
        Assignment assignment{.input = input, .output = output_ / below / name, .status = status};
        assignment.source = resolve_folder(input.parent_path()) + input.filename().native();
        assignment.destination = resolve_folder(resolved_ / below) + name;
        try {
            std::error_code ignored;
            assignment.output_is_link = output_status_ && fs::is_symlink(assignment.destination, ignored);
            if (assignment.output_is_link) assignment.destination = resolve_output(assignment.destination);
        } catch (const UsageError& error) {
            assignment.error = error.what();
        }
        add(std::move(assignment));
    }

    void add(Assignment assignment) {
        try {
            if (!assignment.status) platform::File attempt(assignment.input);
        } catch (const FileError& error) {
            assignment.error = error.what();
        }
        all_.push_back(std::move(assignment));
    }

    void settle() {
        // What looks like an output may be somebody's original. So it is never replaced, and only a batch
        // that can have begun already leaves it unread.
        const bool may_have_begun = options_.skip_existing || options_.shard.count > 1;
        const std::vector<Assignment> outputs =
            may_have_begun ? take_outputs(all_) : std::vector<Assignment>();
        if (!outputs.empty()) {
            listing_.notes.insert(fmt::format(
                "{}{} not read, as the output of another input", outputs.front().input,
                outputs.size() > 1 ? fmt::format(" and {} more were", outputs.size() - 1) : " was"));
        }
        check_collisions(all_);
        const auto protect = [&](const Assignment& each) {
            if (each.status) inputs_.emplace(each.status->identity, each.input);
        };
        std::ranges::for_each(all_, protect);
        if (!options_.skip_existing) std::ranges::for_each(outputs, protect);

        const std::vector<Assignment*> part = part_of(all_, options_.shard);
        listing_.files.reserve(part.size());
        for (const Assignment* assignment : part) enlist(*assignment);
        if (options_.shard.count > 1) {
            listing_.notes.insert(fmt::format("shard {}/{} has {} of the {} inputs", options_.shard.index,
                                              options_.shard.count, part.size(), all_.size()));
        }
    }

    void enlist(const Assignment& assignment) {
        ListedFile& file = listing_.files.emplace_back();
        FileResult& result = file.result;
        result = {.input = assignment.input, .output = assignment.output, .error = assignment.error};
        file.destination = assignment.destination;
        file.size = assignment.status ? assignment.status->size : 0;
        file.container = container_;
        file.piped_input = assignment.piped;
        file.piped_output = piped_;
        file.pending = result.error.empty();
        if (!file.pending) return;

        const std::optional<FileStatus> existing = status_of(file.destination, Direction::out);
        if (existing) check_replacement(assignment, *existing);
        if (existing && !piped_ && existing->kind != FileStatus::Kind::file) {
            result.error = fmt::format("its output {} exists and is not a regular file", assignment.output);
            file.pending = false;
        } else if (existing && !piped_ && options_.skip_existing) {
            result.status = FileResult::Status::skipped;
            file.pending = false;
        } else {
            if (!file.piped_input) warn_of_sidecars(result.input, "not carried over or updated", result);
            if (existing && !piped_ && !is_own_input(assignment, *existing))
                warn_of_sidecars(result.output, "left from the older output, and not updated", result);
        }
    }

    void warn_of_sidecars(const fs::path& image, std::string_view fate, FileResult& result) {
        const std::vector<std::string> endings = sidecars_.beside(image, all_.size());
        if (!endings.empty())
            result.warnings.push_back(fmt::format("sidecar files {}: {}", fate, fmt::join(endings, ", ")));
    }

    bool is_own_input(const Assignment& assignment, const FileStatus& existing) const {
        return assignment.status && existing.identity == assignment.status->identity && !piped_;
    }

    void check_replacement(const Assignment& assignment, const FileStatus& existing) const {
        // A terminal or a socket can be both ends.
        if (piped_ && existing.kind == FileStatus::Kind::device) return;

        if (const auto kernel = kernels_.find(existing.identity); kernel != kernels_.end()) {
            throw UsageError(fmt::format(
                "the output {} would replace the kernel file {}: choose another output or a --suffix",
                assignment.output, kernel->second->string()));
        }
        const bool own_input = is_own_input(assignment, existing);
        if (const auto input = inputs_.find(existing.identity);
            input != inputs_.end() && !(own_input && options_.in_place)) {
            const bool could_resume = !piped_ && !options_.skip_existing;
            throw UsageError(
                fmt::format("the output {} would replace the input {}: choose another output or a --suffix{}",
                            assignment.output, input->second,
                            own_input      ? ", or allow it with --in-place"
                            : could_resume ? ", or if an earlier run wrote it, resume with --skip-existing"
                                           : ""));
        }
        if (own_input && options_.skip_existing) {
            throw UsageError(
                "--skip-existing cannot resume --in-place work: every output exists from the start");
        }
    }

    const fs::path& output_;
    const FileOptions& options_;
    const bool piped_;
    fs::path resolved_;
    std::optional<FileStatus> output_status_;
    std::optional<Container> container_;
    std::map<std::string, std::string> folders_;  ///< Resolved, by name.
    std::vector<Assignment> all_;                 ///< Of all shards.
    std::map<FileIdentity, const fs::path*> kernels_;
    std::map<FileIdentity, std::string_view> inputs_;
    Sidecars sidecars_;
    Listing listing_;
};

}  // namespace

Conversion ListedFile::open(const Pipeline& pipeline, const FileOptions& options,
                            const platform::Watch& watch) const {
    Input input = open_input(result.input, piped_input, options.raw, watch);
    std::optional<Container> chosen = container;
    // Text gets the separator that its name promises.
    const bool is_text = chosen.value_or(input.contents().container) == Container::text;
    if (is_text && extension_of(piped_output && !chosen ? result.input : result.output) == Extension::csv)
        chosen = Container::csv;
    FileContext context{piped_input ? "" : result.input, piped_output || sink ? "" : result.output};
    std::error_code ignored;
    context.replaces_input = fs::equivalent(context.input, context.output, ignored);
    return {pipeline, std::move(input), chosen, options, std::move(context)};
}

fs::path resolve_output(const fs::path& path) {
    // The first round ends at a folder that does not exist yet, and a ".." may lead back out of that to
    // links.
    std::error_code error;
    fs::path resolved = fs::absolute(path, error);
    for (int round = 0; round < 2 && !error; ++round) resolved = fs::weakly_canonical(resolved, error);
    if (error)
        throw UsageError(fmt::format("cannot use {} as an output: {}", path.string(), error.message()));
    return resolved.has_filename() ? resolved : resolved.parent_path();
}

Listing list_files(const std::vector<fs::path>& inputs, const fs::path& output,
                   const std::vector<fs::path>& kernels, const FileOptions& options) {
    check_options(output, options);
    return Lister(output, options).list(inputs, kernels);
}

}  // namespace pixweld
