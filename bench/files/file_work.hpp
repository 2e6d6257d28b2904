// The workloads of the file/ rows: their inputs, their checks and their peers.
#pragma once

#include <optional>

#include "comparison.hpp"

namespace bench {

struct FileWork {
    std::string pipeline;
    std::function<void()> check;  ///< Throws unless pixweld's output is right.
    std::optional<Candidate> floor;
    std::optional<Candidate> peer;  ///< Unset if it is not installed.
};

/// The folders that a workload reads and writes, and one for its checks' temporary files.
struct FileFolders {
    std::filesystem::path input;
    std::filesystem::path output;
    std::filesystem::path scratch;
};

// Each of these functions writes its workload's input files.
FileWork aerial_work(const FileFolders& folders);
FileWork heavy_work(const FileFolders& folders);
/// `extension` is tif, png or jpg.
FileWork compressed_work(const std::string& extension, const FileFolders& folders);
/// `threads` is the peer's thread count.
FileWork huge_work(int threads, const FileFolders& folders);

}  // namespace bench
