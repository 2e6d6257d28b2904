// How much memory the process may use, and process-wide settings of the allocator.
#pragma once

#include <cstdint>

namespace pixweld::platform {

/// The machine's physical memory in bytes, or less where a container or a resource limit restricts it.
std::uint64_t memory_limit();

/// Makes the allocator return large blocks to the system as soon as they are freed. By default each thread
/// keeps some for reuse, which is faster.
void return_freed_memory();

/// Makes all threads share one heap, so that memory freed by one is reused by the others. Call it before
/// starting them.
void use_one_heap();

}  // namespace pixweld::platform
