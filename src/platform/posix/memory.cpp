#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "platform/memory.hpp"
#include "platform/posix/control_groups.hpp"

namespace pixweld::platform {

std::uint64_t memory_limit() {
    auto limit = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) *
                 static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
    for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
        if (rlimit own{}; getrlimit(resource, &own) == 0)
            limit = std::min<std::uint64_t>(limit, own.rlim_cur);
    }
    for (const auto& [folder, version] : control_groups("memory")) {
        std::ifstream file(folder / (version == 1 ? "memory.limit_in_bytes" : "memory.max"));
        if (std::uint64_t bytes = 0; file >> bytes) limit = std::min(limit, bytes);
    }
    return limit;
}

void return_freed_memory() {
#if defined(__GLIBC__)
    // This is glibc's initial threshold. Setting it keeps glibc from raising it as large blocks are freed.
    mallopt(M_MMAP_THRESHOLD, 128 << 10);
#endif
}

void use_one_heap() {
#if defined(__GLIBC__)
    mallopt(M_ARENA_MAX, 1);
#endif
}

}  // namespace pixweld::platform
