// Other programs, for rows that time a whole process.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace bench {

using Command = std::vector<std::string>;

/// Starts all commands at once and waits for them. Throws unless each succeeds.
/// Their standard output goes to `output`, if that is given.
void run_together(const std::vector<Command>& commands, const std::filesystem::path& output = {});

std::filesystem::path this_program();

/// In memory-backed storage, where there is any.
class ScratchFolder {
public:
    ScratchFolder();
    ~ScratchFolder();
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;

    std::filesystem::path path;
};

}  // namespace bench
