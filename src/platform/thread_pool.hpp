// A process-wide thread pool. Its threads outlive each call, so that a small image does not pay for starting
// them.
#pragma once

#include <cstddef>
#include <functional>

namespace pixweld::platform {

inline constexpr int max_threads = 1024;

/// The number of threads to use for a user's option, where 0 means all usable cores. Throws a UsageError if
/// it is out of range.
int thread_count(int requested);

/// Calls `body` with every index below `count`, on at most `threads` threads including the caller's. Any
/// number of threads may call this at once. The first exception stops the loop and is rethrown.
void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t)>& body);

}  // namespace pixweld::platform
