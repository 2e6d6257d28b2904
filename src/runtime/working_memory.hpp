// The memory that computing on the CPU takes besides the images, for callers that must keep within a limit.
#pragma once

#include <cstddef>
#include <optional>

#include "ir/backend.hpp"

namespace pixweld {

/// An estimate for one band of an image of `size`. The band's largest intermediate image has so many
/// `pixels`.
WorkingMemory cpu_working_memory(const OpChain& chain, Size size, double pixels);

/// Limits the scratch memory that each thread of the process keeps between tasks. Unset restores the default.
void limit_cpu_scratch(std::optional<std::size_t> bytes);

}  // namespace pixweld
