// What the file rows do: their inputs, their checks and their peers.
#pragma once

#include <optional>

#include "contest.hpp"

namespace bench {

struct FileWork {
    std::string pipeline;
    std::function<void()> check;  ///< Throws unless pixweld's output is right.
    std::optional<Entrant> floor;
    std::optional<Entrant> peer;  ///< If this machine has it.
};

/// The folders that the work reads and writes, and one for what its checks need.
struct FileFolders {
    std::filesystem::path input;
    std::filesystem::path output;
    std::filesystem::path scratch;
};

// Each writes its inputs.
FileWork aerial_work(const FileFolders& folders);
FileWork heavy_work(const FileFolders& folders);
/// `extension` is tif, png or jpg.
FileWork compressed_work(const std::string& extension, const FileFolders& folders);
/// The peer has so many `threads`.
FileWork huge_work(int threads, const FileFolders& folders);

}  // namespace bench
