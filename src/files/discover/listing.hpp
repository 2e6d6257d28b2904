// Lists the files that a batch reads, and the output of each. Problems with the whole batch are thrown as a
// UsageError. A problem with one file is recorded in that file's result.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "codecs/codec.hpp"
#include "files/discover/sibling_inputs.hpp"
#include "files/policy/file_plan.hpp"
#include "files/run/observer.hpp"
#include "pixweld/files.hpp"
#include "platform/files.hpp"

namespace pixweld {

/// One file of a batch: its input, its output, and later its result.
struct ListedFile {
    FileResult result;                   ///< Already marked as failed or skipped unless `pending`.
    std::string destination;             ///< The output path, with symbolic links resolved.
    std::uint64_t size = 0;              ///< The input's size in bytes.
    std::optional<Container> container;  ///< The output's container. Unset means the same as the input's.
    std::optional<FilePlan> opened;  ///< Set if the file was opened before its job, which then takes it over.
    bool pending = true;             ///< The file is to be processed.
    bool piped_input = false;
    bool piped_output = false;
    bool output_closed = false;  ///< The output is a pipe whose reader stopped early, which is not a failure.
    std::vector<std::string> notes;                 ///< Notes for the summary of the batch.
    std::shared_ptr<const SiblingInputs> siblings;  ///< Null unless the output goes into a folder.
    /// The names of other outputs with the same folder and stem.
    std::vector<std::string> same_stem_outputs;
    std::shared_ptr<SidecarFinder> sidecar_finder;  ///< Shared by all files of the listing.

    /// If set, this makes the writer instead of the output's codec, and no file is written.
    std::function<std::unique_ptr<Writer>(const FilePlan&)> writer = nullptr;
    /// If set, this receives the encoded output, and no file is written.
    Output::Sink sink = nullptr;
    /// If set, this is called to make an observer once the input is open.
    std::function<std::unique_ptr<FileObserver>(const FilePlan&)> observer = nullptr;

    /// Opens the input and plans its processing. `options` must outlive the result.
    FilePlan open(const Pipeline& pipeline, const FileOptions& options,
                  const platform::CancelCheck& cancel_check = {}) const;
};

struct Listing {
    std::vector<ListedFile> files;
    /// The resolved output folder, which must be created if it is missing. May be empty.
    std::filesystem::path folder;
    PassedOver passed_over;  ///< The numbers of skipped files, by kind.
    std::set<std::string> notes;
};

/// Makes an output path absolute and resolves its symbolic links. Throws a UsageError if that fails.
std::filesystem::path resolve_output(const std::filesystem::path& path);

/// Lists the files of the shard that `options` selects. It writes no output, but completes any commit of
/// these files that a killed run left unfinished. An empty `output` means each input's own folder, and
/// requires `in_place`.
///
/// Throws a UsageError if the whole batch is empty, if an option applies to none of its files, or if an
/// output would collide with another output, with an input, or with one of `kernel_paths` (the files of
/// convolution weights that the pipeline reads).
Listing list_files(const std::vector<std::filesystem::path>& inputs, const std::filesystem::path& output,
                   const std::vector<std::filesystem::path>& kernel_paths, const FileOptions& options);

}  // namespace pixweld
