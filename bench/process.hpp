// Running other programs, for the rows that time a whole process.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace bench {

using Command = std::vector<std::string>;

/// Starts all commands at once and waits for them. Throws unless each succeeds.
/// Their standard output goes to `output`, if that is given.
void run_together(const std::vector<Command>& commands, const std::filesystem::path& output = {});

/// Runs the command, and returns its peak resident memory in bytes, including mapped files.
std::uint64_t peak_memory_of(const Command& command, const std::filesystem::path& output = {});

std::filesystem::path this_program();

/// A temporary folder, removed on destruction. It is in /dev/shm if that has room for `bytes`.
class ScratchFolder {
public:
    explicit ScratchFolder(std::uintmax_t bytes = 512 << 20);
    ~ScratchFolder();
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;

    std::filesystem::path path;
    bool in_memory;
};

}  // namespace bench
