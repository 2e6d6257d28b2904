#include "gpu/driver/memory_pool.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "core/numbers.hpp"

namespace pixweld::cuda {

MemoryPool::Lease MemoryPool::take(std::size_t size) {
    // Round up to one of eight sizes for each power of two: few enough for blocks to be reused, with little
    // waste.
    size = round_up(std::max<std::size_t>(size, 1), std::max<std::size_t>(std::bit_floor(size) / 8, 4096));
    std::size_t preferred_size = size;
    {
        const std::lock_guard lock(mutex_);
        const auto found = idle_.lower_bound(size);
        if (found != idle_.end() && found->first <= 2 * size) {
            Lease lease(found->second.block, {this, found->first});
            idle_size_ -= found->first;
            idle_.erase(found);
            return lease;
        }
        // An idle block that is a little too small shows that sizes vary. Growing in small steps would fill
        // the pool with such blocks, which would then have to be freed. So grow to a power of two.
        if (found != idle_.begin() && 2 * std::prev(found)->first > size)
            preferred_size = std::bit_ceil(size);
    }

    const ContextScope scope(context_.get());
    const std::lock_guard stalling(submission_mutex());
    std::byte* block = nullptr;
    CUresult result = allocate(block, preferred_size);
    if (result == CUDA_SUCCESS) return {block, {this, preferred_size}};
    if (result == CUDA_ERROR_OUT_OF_MEMORY) {
        release();
        result = allocate(block, size);
    }
    check(result,
          fmt::format("allocating {} bytes of {} memory", size, kind_ == Memory::pinned ? "pinned" : "GPU")
              .c_str());
    return {block, {this, size}};
}

void MemoryPool::release() {
    const std::lock_guard lock(mutex_);
    for (const auto& [size, idle] : idle_) free(idle.block);
    idle_.clear();
    idle_size_ = 0;
}

CUresult MemoryPool::allocate(std::byte*& block, std::size_t size) const {
    void* host = nullptr;
    CUdeviceptr device = 0;
    const CUresult result = kind_ == Memory::pinned
                                ? driver().allocate_pinned.unchecked(&host, size, CU_MEMHOSTALLOC_PORTABLE)
                                : driver().allocate.unchecked(&device, size);
    block = kind_ == Memory::pinned ? static_cast<std::byte*>(host) : std::bit_cast<std::byte*>(device);
    return result;
}

// Freeing fails only once the context is lost, which the next checked call reports.
void MemoryPool::free(std::byte* block) const {
    if (kind_ == Memory::pinned) {
        driver().free_pinned.unchecked(block);
    } else {
        driver().free.unchecked(device_pointer(block));
    }
}

void MemoryPool::give_back(std::byte* block, std::size_t size) noexcept {
    if (is_forked()) return;
    try {
        const std::lock_guard lock(mutex_);
        // A block that is too large ever to be kept counts as the oldest, so it is freed first and displaces
        // no other.
        idle_.emplace(size, Idle{block, size > idle_limit_ ? 0 : ++returns_});
        idle_size_ += size;
        // After a reset the blocks are already freed, and their addresses may belong to someone else.
        while (idle_size_ > idle_limit_ && !context_.was_reset()) {
            const ContextScope scope(context_.get());
            const auto oldest = std::ranges::min_element(
                idle_, {}, [](const auto& idle) { return idle.second.return_order; });
            free(oldest->second.block);
            idle_size_ -= oldest->first;
            idle_.erase(oldest);
        }
    } catch (const std::exception&) {
        // The driver is shutting down, and takes the memory with it.
    }
}

}  // namespace pixweld::cuda
