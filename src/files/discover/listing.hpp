// Which files a batch reads, and where each one goes.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "codecs/codec.hpp"
#include "files/discover/neighbours.hpp"
#include "files/policy/file_plan.hpp"
#include "files/run/observer.hpp"
#include "pixweld/files.hpp"
#include "platform/files.hpp"

namespace pixweld {

struct ListedFile {
    FileResult result;        ///< Already failed or skipped unless `pending`.
    std::string destination;  ///< The output with its links resolved.
    std::uint64_t size = 0;
    std::optional<Container> container;  ///< Of the output; unset for that of the input.
    std::optional<FilePlan> opened;      ///< If that was done before its job, which then takes it.
    bool pending = true;
    bool piped_input = false;
    bool piped_output = false;
    bool output_closed = false;
    std::vector<std::string> notes;                 ///< For the summary.
    std::shared_ptr<const Neighbours> neighbours;   ///< Null unless the output goes into a folder.
    std::vector<std::string> namesakes;             ///< The other outputs that have its folder and its stem.
    std::shared_ptr<SidecarFinder> sidecar_finder;  ///< One for the whole listing.

    /// If set, it takes the place of the output's codec, and no file is written.
    std::function<std::unique_ptr<Writer>(const FilePlan&)> writer = nullptr;
    /// If set, it gets the bytes of the output, and no file is written.
    Output::Sink sink = nullptr;
    /// If set, it is called once the input is open.
    std::function<std::unique_ptr<FileObserver>(const FilePlan&)> observer = nullptr;

    /// The conversion's context refers to `options`.
    FilePlan open(const Pipeline& pipeline, const FileOptions& options,
                  const platform::Watch& watch = {}) const;
};

struct Listing {
    std::vector<ListedFile> files;
    std::filesystem::path folder;  ///< The one that must exist for the outputs, resolved; empty for none.
    PassedOver passed_over;
    std::set<std::string> notes;
};

/// Absolute, and with its links resolved. Throws a UsageError.
std::filesystem::path resolve_output(const std::filesystem::path& path);

/// Lists the files of the shard in `options`. Writes nothing, but finishes the commits of its files that a
/// kill has interrupted. Throws a UsageError if the whole batch is empty, if an option applies to none of its
/// files, or if outputs would collide with each other or with an input or one of `kernels`. An empty `output`
/// stands for the folder of each input, under `in_place`.
Listing list_files(const std::vector<std::filesystem::path>& inputs, const std::filesystem::path& output,
                   const std::vector<std::filesystem::path>& chains, const FileOptions& options);

}  // namespace pixweld
