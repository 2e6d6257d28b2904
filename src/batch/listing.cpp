#include "batch/listing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "batch/containers.hpp"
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

bool is_picked_in_folders(Extension extension) {
    return extension != Extension::unknown && extension != Extension::txt && extension != Extension::csv &&
           extension != Extension::raw;
}

fs::path resolve(const fs::path& path) {
    // The first round ends at a folder that does not exist yet, and a ".." may lead back out of that to
    // links.
    std::error_code error;
    fs::path resolved = fs::absolute(path, error);
    for (int round = 0; round < 2 && !error; ++round) resolved = fs::weakly_canonical(resolved, error);
    if (error)
        throw UsageError(fmt::format("cannot use {} as an output: {}", path.string(), error.message()));
    return resolved;
}

void check_options(const fs::path& output, const FileOptions& options) {
    if (output.empty()) throw UsageError("the output has no name");
    if (options.suffix.find_first_of(std::string_view("/\0", 2)) != std::string::npos) {
        throw UsageError("--suffix is part of a file's name, so it cannot contain '/'");
    }
}

class Lister {
public:
    Lister(const fs::path& output, const FileOptions& options)
        : output_(output),
          options_(options),
          piped_(platform::is_stream(output)),
          resolved_(piped_ ? output : resolve(output)),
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
            add(inputs[0], status_of(inputs[0], Direction::in), output_, resolved_);
            listing_.files.back().piped_input = platform::is_stream(inputs[0]);
            if (!piped_) listing_.folder = resolved_.parent_path();
        } else {
            if (output_status_ && !is_folder(output_status_)) {
                throw UsageError(
                    fmt::format("the output {} must be a folder, but is a file", output_.string()));
            }
            for (const fs::path& input : inputs) add_input(input);
            listing_.folder = resolved_;
        }
        if (listing_.files.empty()) {
            throw UsageError(
                options_.recursive
                    ? "there are no images among the inputs"
                    : "there are no images among the inputs; --recursive looks in subfolders too");
        }
        check_outputs(kernels);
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
            add_to_folder(input, status, {}, resolved_);
            listing_.files.back().piped_input = platform::is_stream(input);
            return;
        }
        if (options_.raw)
            throw UsageError(fmt::format(
                "{} is a folder, but raw frames are read only from files that are named", input.string()));
        std::set<FileIdentity> visited = {status->identity};

        add_folder(input, {}, visited);
    }

    /// `visited` keeps a descent out of link loops.
    void add_folder(const fs::path& folder, const fs::path& below, std::set<FileIdentity>& visited) {
        std::vector<fs::path> entries;
        try {
            for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
                if (!entry.path().filename().string().starts_with('.')) entries.push_back(entry.path());
            }
        } catch (const fs::filesystem_error& error) {
            listing_.files.push_back(
                {.result = {.input = folder, .error = "cannot read the folder: " + error.code().message()},
                 .pending = false});
            return;
        }
        std::sort(entries.begin(), entries.end());

        const fs::path target = resolve(resolved_ / below);
        for (const fs::path& entry : entries) {
            const std::optional<FileStatus> status = status_of(entry);
            if (is_folder(status)) {
                if (!options_.recursive) continue;
                if (output_status_ && status->identity == output_status_->identity) {
                    listing_.notes.insert(
                        fmt::format("{} is the output folder, so it was not read", output_.string()));
                } else if (visited.insert(status->identity).second) {
                    add_folder(entry, below / entry.filename(), visited);
                }
            } else if (is_picked_in_folders(extension_of(entry))) {
                add_to_folder(entry, status, below, target);
            }
        }
    }

    void add_to_folder(const fs::path& input, const std::optional<FileStatus>& status, const fs::path& below,
                       const fs::path& target) {
        const std::string name =
            input.stem().string() + options_.suffix + extension_in_folder(input, options_);
        std::error_code ignored;
        const fs::path destination = target / name;
        add(input, status, output_ / below / name,
            fs::is_symlink(destination, ignored) ? resolve(destination) : destination);
    }

    void add(const fs::path& input, const std::optional<FileStatus>& status, const fs::path& output,
             const fs::path& destination) {
        ListedFile file{{.input = input, .output = output}, destination, status ? status->size : 0};
        file.container = container_;
        file.piped_output = piped_;
        if (status) file.identity = status->identity;
        try {
            if (!status) platform::File attempt(input);
        } catch (const FileError& error) {
            file.result.error = error.what();
            file.pending = false;
        }
        listing_.files.push_back(std::move(file));
    }

    void check_outputs(const std::vector<fs::path>& kernels) {
        std::map<FileIdentity, const fs::path*> kernel_files;
        for (const fs::path& kernel : kernels) {
            if (const std::optional<FileStatus> status = status_of(kernel))
                kernel_files.emplace(status->identity, &kernel);
        }
        std::map<FileIdentity, const fs::path*> inputs;
        for (const ListedFile& file : listing_.files) {
            if (file.identity) inputs.emplace(*file.identity, &file.result.input);
        }
        std::map<std::string, const fs::path*> sources;
        for (ListedFile& file : listing_.files) {
            if (!file.pending) continue;
            const FileResult& result = file.result;
            if (const auto [other, fresh] = sources.emplace(file.destination.string(), &result.input);
                !fresh) {
                throw UsageError(fmt::format("{} and {} would both be written to {}", other->second->string(),
                                             result.input.string(), result.output.string()));
            }
            const std::optional<FileStatus> existing = status_of(file.destination, Direction::out);
            // A terminal or a socket can be both ends.
            if (!existing || (piped_ && existing->kind == FileStatus::Kind::device)) continue;

            if (const auto kernel = kernel_files.find(existing->identity); kernel != kernel_files.end()) {
                throw UsageError(fmt::format(
                    "the output {} would replace the kernel file {}: choose another output or a --suffix",
                    result.output.string(), kernel->second->string()));
            }
            const bool own_input = existing->identity == file.identity && !piped_;
            if (const auto input = inputs.find(existing->identity);
                input != inputs.end() && !(own_input && options_.in_place)) {
                throw UsageError(fmt::format(
                    "the output {} would replace the input {}: choose another output or a --suffix{}",
                    result.output.string(), input->second->string(),
                    own_input ? ", or allow it with --in-place" : ""));
            }
            if (own_input && options_.skip_existing) {
                throw UsageError(
                    "--skip-existing cannot resume --in-place work: every output exists from the start");
            }
            if (piped_) continue;
            if (existing->kind != FileStatus::Kind::file) {
                file.result.error =
                    fmt::format("its output {} exists and is not a regular file", result.output.string());
                file.pending = false;
            } else if (options_.skip_existing) {
                file.result.status = FileResult::Status::skipped;
                file.pending = false;
            }
        }
    }

    const fs::path& output_;
    const FileOptions& options_;
    const bool piped_;
    fs::path resolved_;
    std::optional<FileStatus> output_status_;
    std::optional<Container> container_;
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
    return {pipeline, std::move(input), chosen, options};
}

Listing list_files(const std::vector<fs::path>& inputs, const fs::path& output,
                   const std::vector<fs::path>& kernels, const FileOptions& options) {
    check_options(output, options);
    return Lister(output, options).list(inputs, kernels);
}

}  // namespace pixweld
