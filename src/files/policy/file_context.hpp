// Where a file's input and output lie, for the rules that reach beyond the file: sidecars, sets of files that
// name each other, and replacing an input.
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
    std::filesystem::path input;   ///< As the user named it. Empty for a pipe, or for an image in memory.
    std::filesystem::path output;  ///< The same.
    bool replaces_input = false;

    /// The output that the batch, in any of its shards, gives the file of this name in the input's folder.
    /// Unset if that file is not among its inputs. The function may be empty.
    std::function<std::optional<std::filesystem::path>(const std::string&)> output_of_neighbour = nullptr;

    /// Throws a FileError if the input was replaced or rewritten since before it was opened. May be empty.
    std::function<void()> check_unchanged = nullptr;

    std::shared_ptr<SidecarFinder> sidecar_finder = nullptr;  ///< That of the batch, if there is one.
};

/// The sidecar files that are written or removed at the same moment as the output itself.
struct SidecarChanges {
    struct Written {
        std::filesystem::path path;
        std::string content;
    };

    std::vector<Written> written;
    std::vector<std::filesystem::path> removed;  ///< A path that is also written is not removed.
};

}  // namespace pixweld
