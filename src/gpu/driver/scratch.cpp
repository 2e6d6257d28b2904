#include "gpu/driver/scratch.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace pixweld::cuda {

CUmemoryPool ScratchPool::ordered_pool() {
    const std::lock_guard lock(mutex_);
    if (ordered_pool_) return *ordered_pool_;
    // The GPU's default pool will not do: it frees its memory at every wait, and its settings are the host
    // program's.
    CUmemPoolProps properties{.allocType = CU_MEM_ALLOCATION_TYPE_PINNED};
    properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    properties.location.id = gpu_;
    CUmemoryPool pool = nullptr;
    // A pool reserves much address space, so creating one also fails under a limit on that.
    if (device_attribute(gpu_, CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED) == 0 ||
        driver().create_pool.unchecked(&pool, &properties) != CUDA_SUCCESS) {
        return ordered_pool_.emplace(nullptr);
    }
    ordered_pool_ = pool;
    cuuint64_t kept = idle_limit_;
    driver().set_pool_attribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &kept);
    return pool;
}

void ScratchPool::drop_finished_blocks() {
    blocks_.remove_if([](const Block& block) { return block.finished.has_happened(); });
}

std::list<ScratchPool::Block> ScratchPool::take_block(std::size_t size, CUstream stream) {
    std::list<Block> taken;
    {
        const std::lock_guard lock(mutex_);
        const auto found = std::ranges::find_if(blocks_, [&](const Block& block) {
            return block.stream == stream && block.memory.get_deleter().size >= size;
        });
        if (found != blocks_.end()) {
            // Wait even though the handles are equal. The handle may have been reused for another stream, or
            // may be another thread's default stream.
            driver().stream_wait_event(stream, found->finished.get(), CU_EVENT_WAIT_DEFAULT);
            taken.splice(taken.end(), blocks_, found);
            return taken;
        }
        drop_finished_blocks();
    }
    taken.emplace_back().memory = device_.take(size);
    taken.front().stream = stream;
    return taken;
}

void ScratchPool::release() {
    const std::lock_guard lock(mutex_);
    drop_finished_blocks();
    if (ordered_pool_.value_or(nullptr) != nullptr) driver().trim_pool(*ordered_pool_, 0);
}

void ScratchPool::abandon() {
    const std::lock_guard lock(mutex_);
    if (ordered_pool_.value_or(nullptr) != nullptr) driver().destroy_pool.unchecked(*ordered_pool_);
    ordered_pool_.reset();
}

Scratch::Scratch(ScratchPool& pool, std::size_t size, CUstream stream) : pool_(pool), stream_(stream) {
    if (size == 0) return;
    // In a capture, the driver turns this allocation and its freeing into nodes of the graph.
    if (CUmemoryPool ordered = pool.ordered_pool()) {
        CUdeviceptr memory = 0;
        CUresult result = driver().allocate_in_order.unchecked(&memory, size, ordered, stream);
        if (result == CUDA_ERROR_OUT_OF_MEMORY) {
            pool.device_.release();
            result = driver().allocate_in_order.unchecked(&memory, size, ordered, stream);
        }
        check(result, driver().allocate_in_order.name);
        data_ = std::bit_cast<std::byte*>(memory);
        is_from_driver_ = true;
    } else if (is_captured(stream)) {
        const std::shared_ptr<std::byte> memory = pool.device_.take(size);
        pool.graphs_.keep(stream, {memory});
        data_ = memory.get();
    } else {
        block_ = pool.take_block(size, stream);
        data_ = block_.front().memory.get();
    }
}

Scratch::Scratch(Scratch&& other) noexcept
    : pool_(other.pool_),
      stream_(other.stream_),
      data_(other.data_),
      is_from_driver_(std::exchange(other.is_from_driver_, false)) {
    block_.swap(other.block_);
}

Scratch::~Scratch() {
    if (is_from_driver_) driver().free_in_order.unchecked(device_pointer(data_), stream_);
    if (block_.empty()) return;
    if (driver().record_event.unchecked(block_.front().finished.get(), stream_) != CUDA_SUCCESS)
        driver().wait_for_stream.unchecked(stream_);
    const std::lock_guard lock(pool_.mutex_);
    pool_.blocks_.splice(pool_.blocks_.end(), block_);
}

}  // namespace pixweld::cuda
