#include "process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <stdexcept>

namespace bench {

namespace fs = std::filesystem;

void run_together(const std::vector<Command>& commands, const fs::path& output) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (!output.empty()) {
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.c_str(),
                                         O_WRONLY | O_CREAT | O_TRUNC, 0600);
    }
    std::size_t succeeded = 0;
    std::vector<pid_t> children;
    for (Command command : commands) {
        std::vector<char*> arguments;
        for (std::string& word : command) arguments.push_back(word.data());
        arguments.push_back(nullptr);
        pid_t child = 0;
        if (posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ) == 0)
            children.push_back(child);
    }
    posix_spawn_file_actions_destroy(&actions);
    for (const pid_t child : children) {
        int status = 1;
        waitpid(child, &status, 0);
        succeeded += status == 0 ? 1 : 0;
    }
    if (succeeded != commands.size()) throw std::runtime_error(commands[0][0] + " failed");
}

std::uint64_t peak_memory_of(const Command& command, const fs::path& output) {
    // A child inherits its parent's peak memory. So a shell, which is small, starts the command and exits,
    // and this process adopts the orphan to read its peak.
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    Command shell = {"sh", "-c", "\"$@\" &", "sh"};
    shell.insert(shell.end(), command.begin(), command.end());
    run_together({shell}, output);
    int status = 1;
    rusage usage{};
    wait4(-1, &status, 0, &usage);
    prctl(PR_SET_CHILD_SUBREAPER, 0);
    if (status != 0) throw std::runtime_error(command[0] + " failed");
    return static_cast<std::uint64_t>(usage.ru_maxrss) << 10;
}

fs::path this_program() { return fs::read_symlink("/proc/self/exe"); }

ScratchFolder::ScratchFolder(std::uintmax_t bytes) {
    std::error_code error;
    const fs::space_info memory = fs::space("/dev/shm", error);
    in_memory = !error && memory.available > bytes;
    std::string name = (in_memory ? "/dev/shm" : fs::temp_directory_path()) / "pixweld-bench-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot create " + name);
    path = name;
}

ScratchFolder::~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
}

}  // namespace bench
