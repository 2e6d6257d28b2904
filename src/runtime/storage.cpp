#include "runtime/storage.hpp"

#include "core/buffer.hpp"
#include "gpu/backend.hpp"

namespace pixweld {

std::shared_ptr<void> allocate_storage(Memory memory, int gpu, std::size_t size) {
    if (memory != Memory::host) return cuda::allocate(memory, gpu, size);
    const auto buffer = std::make_shared<Buffer>(size);
    return {buffer, buffer->data()};
}

}  // namespace pixweld
