// Threads that outlive a call, so that a small image does not pay for starting them.
#pragma once

#include <cstddef>
#include <functional>

namespace pixweld::platform {

inline constexpr int max_threads = 1024;

/// The number of threads for a user's request, where 0 means all usable cores. Throws a UsageError.
int thread_count(int requested);

/// Calls `body` with every index below `count`, on at most `threads` threads, the caller's among them.
/// Any number of threads may call this at once. The first exception is rethrown.
void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t)>& body);

}  // namespace pixweld::platform
