// Bytes in any kind of memory, for images and for the C API's buffers.
#pragma once

#include <cstddef>
#include <memory>

#include "core/buffer.hpp"
#include "gpu/backend.hpp"

namespace pixweld {

/// Uninitialised, and given back with the last copy of the pointer.
inline std::shared_ptr<void> allocate_storage(Memory memory, int gpu, std::size_t size) {
    if (memory != Memory::host) return cuda::allocate(memory, gpu, size);
    const auto buffer = std::make_shared<Buffer>(size);
    return {buffer, buffer->data()};
}

}  // namespace pixweld
