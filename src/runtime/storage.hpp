// Allocates host, pinned or device memory, for Image and for the C API's buffers.
#pragma once

#include <cstddef>
#include <memory>

#include "pixweld/image.hpp"

namespace pixweld {

/// The memory is uninitialised, and is released with the last copy of the pointer. A `gpu` of -1 means the
/// default one.
std::shared_ptr<void> allocate_storage(Memory memory, int gpu, std::size_t size);

}  // namespace pixweld
