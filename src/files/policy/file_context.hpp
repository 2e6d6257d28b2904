// The paths of a file's input and output, for the rules that involve other files: sidecars, multi-file sets,
// and replacing an input.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace pixweld {

class SidecarFinder;

struct FileContext {
    std::filesystem::path input;   ///< As the user gave it. Empty for a pipe or an in-memory image.
    std::filesystem::path output;  ///< As the user gave it. Empty if the output is not a file.
    bool replaces_input = false;

    /// Maps the name of a file in the input's folder to the output that any shard of the batch writes for it.
    /// The result is unset if that file is not an input of the batch. The function itself may be empty.
    std::function<std::optional<std::filesystem::path>(const std::string&)> output_of_sibling = nullptr;

    /// Throws a FileError if the input has been replaced or rewritten since just before it was opened. May be
    /// empty.
    std::function<void()> check_unchanged = nullptr;

    std::shared_ptr<SidecarFinder> sidecar_finder = nullptr;  ///< The batch's finder, if there is a batch.
};

/// The sidecar files to write or remove when the output itself is committed.
struct SidecarChanges {
    struct Written {
        std::filesystem::path path;
        std::string content;
    };

    std::vector<Written> written;
    std::vector<std::filesystem::path> removed;  ///< A path that is also written is not removed.
};

}  // namespace pixweld
