#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>

#include "platform/memory.hpp"

namespace pixweld::platform {
namespace {

/// Lowers `limit` to that of the control group `group` under `root`, and to those of the groups above it.
void apply_group_limits(const std::filesystem::path& root, std::filesystem::path group, const char* file,
                        std::uint64_t& limit) {
    for (bool top = false; !top; group = group.parent_path()) {
        top = group.empty();
        if (std::uint64_t bytes = 0; std::ifstream(root / group / file) >> bytes)
            limit = std::min(limit, bytes);
    }
}

}  // namespace

std::uint64_t memory_limit() {
    auto limit = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) *
                 static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
    for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
        if (rlimit own{}; getrlimit(resource, &own) == 0)
            limit = std::min<std::uint64_t>(limit, own.rlim_cur);
    }
    std::ifstream groups("/proc/self/cgroup");
    for (std::string line; std::getline(groups, line);) {
        if (line.starts_with("0::/"))
            apply_group_limits("/sys/fs/cgroup", line.substr(4), "memory.max", limit);
        constexpr std::string_view older = ":memory:/";
        if (const std::size_t at = line.find(older); at != std::string::npos)
            apply_group_limits("/sys/fs/cgroup/memory", line.substr(at + older.size()),
                               "memory.limit_in_bytes", limit);
    }
    return limit;
}

void return_freed_memory() {
#if defined(__GLIBC__)
    mallopt(M_MMAP_THRESHOLD, 128 << 10);
#endif
}

}  // namespace pixweld::platform
