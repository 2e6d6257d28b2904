#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <random>
#include <thread>

#include "core/fork_safety.hpp"
#include "platform/posix/control_groups.hpp"
#include "platform/system.hpp"

namespace pixweld::platform {
namespace {

/// The CPU quota of the process's control groups, in cores, or infinity if there is none.
double cpu_quota() {
    double cores = HUGE_VAL;
    const auto limit = [&cores](std::istream& quota_text, std::istream& period_text) {
        double quota = 0;
        double period = 0;
        if (quota_text >> quota && period_text >> period && quota > 0)
            cores = std::min(cores, quota / period);
    };

    for (const auto& [folder, version] : control_groups("cpu")) {
        std::ifstream quota(folder / (version == 1 ? "cpu.cfs_quota_us" : "cpu.max"));
        std::ifstream period;
        if (version == 1) period.open(folder / "cpu.cfs_period_us");
        // Version 2 has both numbers in one file.
        limit(quota, version == 1 ? period : quota);
    }
    return cores;
}

}  // namespace

std::optional<std::string> environment(const char* name) {
    const char* value = std::getenv(name);
    if (value == nullptr || *value == '\0') return std::nullopt;
    return value;
}

int usable_cores() {
    return fork_safe_static([] {
        cpu_set_t allowed;
        const double count = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                                 ? static_cast<double>(CPU_COUNT(&allowed))
                                 : std::thread::hardware_concurrency();
        return std::max(1, static_cast<int>(std::min(count, std::ceil(cpu_quota()))));
    });
}

std::string cpu_name() {
    std::ifstream file("/proc/cpuinfo");
    for (std::string line; std::getline(file, line) && !line.empty();) {
        const std::size_t colon = line.find(": ");
        if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
    }
    return "unnamed processor";
}

void on_fork(void (*reset)()) { pthread_atfork(nullptr, nullptr, reset); }

std::optional<std::filesystem::path> cache_folder() {
    if (const auto chosen = environment("PIXWELD_CACHE_DIR")) return *chosen;
    if (const auto caches = environment("XDG_CACHE_HOME")) return std::filesystem::path(*caches) / "pixweld";
    if (const auto home = environment("HOME")) return std::filesystem::path(*home) / ".cache" / "pixweld";
    return std::nullopt;
}

std::uint32_t secure_random_bits() { return std::random_device("/dev/urandom")(); }

void open_in_browser(const std::string& address) {
    // Without a display, xdg-open would start a browser in the terminal.
    const bool has_desktop = environment("DISPLAY") || environment("WAYLAND_DISPLAY");
    std::string program = has_desktop ? "xdg-open" : environment("BROWSER").value_or("");
    if (program.empty()) return;
    std::string argument = address;
    const std::array<char*, 3> arguments = {program.data(), argument.data(), nullptr};

    // The browser must survive Ctrl-C, and must inherit neither the terminal nor our sockets.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
        posix_spawn_file_actions_addopen(&actions, standard, "/dev/null", O_RDWR, 0);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    if (pid_t child = 0;
        posix_spawnp(&child, arguments[0], &actions, &attributes, arguments.data(), environ) == 0)
        std::thread([child] { waitpid(child, nullptr, 0); }).detach();
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
}

std::string library_file_name(const std::string& name, int major) {
    return "lib" + name + ".so." + std::to_string(major);
}

Library::Library(const std::vector<std::string>& names) {
    const ForkDelay delay;  // A child forked during dlopen could not use the dynamic loader.
    for (const std::string& name : names) {
        handle_ = dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL);
        if (handle_ != nullptr) return;
        const char* reason = dlerror();
        if (error_.empty()) error_ = reason != nullptr ? reason : name;
    }
}

void* Library::symbol(const char* name) const { return dlsym(handle_, name); }

}  // namespace pixweld::platform
