// How much memory there is.
#pragma once

#include <cstdint>

namespace pixweld::platform {

/// In bytes: the machine's, or less where a container or a resource limit says so.
std::uint64_t memory_limit();

}  // namespace pixweld::platform
