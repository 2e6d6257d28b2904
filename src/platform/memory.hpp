// How much memory there is.
#pragma once

#include <cstdint>

namespace pixweld::platform {

/// In bytes: the machine's, or less where a container or a resource limit says so.
std::uint64_t memory_limit();

/// From now on, the whole process gives large blocks back to the system as soon as they are freed. Otherwise
/// each thread keeps some for itself, which is faster.
void return_freed_memory();

/// From now on, what one thread frees serves the others. Call it before they start.
void use_one_heap();

}  // namespace pixweld::platform
