// Temporary device memory for work that is queued on a stream. It is allocated and freed in stream order, so
// consecutive calls reuse the same bytes and the host never waits.
#pragma once

#include <list>
#include <mutex>
#include <optional>

#include "gpu/driver/capture.hpp"
#include "gpu/driver/memory_pool.hpp"

namespace pixweld::cuda {

/// The source of one GPU's scratch memory. It uses a stream-ordered pool of the driver. Where the driver has
/// none, as on some virtual GPUs, it uses plain blocks with an event each. The methods need the GPU's context
/// to be current.
class ScratchPool {
public:
    ScratchPool(int gpu, MemoryPool& device, GraphMemory& graphs, std::size_t idle_limit)
        : gpu_(gpu), device_(device), graphs_(graphs), idle_limit_(idle_limit) {}

    /// Frees the memory that no queued work uses.
    void release();

    /// Destroys the driver's pool after a reset of the GPU, which such a pool outlives. Needs no context.
    void abandon();

private:
    friend class Scratch;

    struct Block {
        MemoryPool::Lease memory;
        CUstream stream = nullptr;
        Event finished{CU_EVENT_DISABLE_TIMING};
    };

    /// Null if the driver has no pools.
    CUmemoryPool ordered_pool();
    /// One block for use on `stream`. It comes in a list so that a destructor can return it without
    /// allocating.
    std::list<Block> take_block(std::size_t size, CUstream stream);
    void drop_finished_blocks();

    int gpu_;
    MemoryPool& device_;
    GraphMemory& graphs_;
    std::size_t idle_limit_;

    std::mutex mutex_;
    std::optional<CUmemoryPool> ordered_pool_;  ///< Unset until it is first needed.
    std::list<Block> blocks_;  ///< Blocks that were returned, but may still be in use on their streams.
};

/// Memory for the work that is queued on `stream` while this lives.
class Scratch {
public:
    Scratch(ScratchPool& pool, std::size_t size, CUstream stream);
    Scratch(Scratch&& other) noexcept;
    Scratch& operator=(Scratch&&) = delete;
    ~Scratch();

    std::byte* data() const { return data_; }

private:
    ScratchPool& pool_;
    CUstream stream_;
    std::byte* data_ = nullptr;
    bool is_from_driver_ = false;
    /// The block in use, if the memory is not from the driver's pool or a graph's.
    std::list<ScratchPool::Block> block_;
};

}  // namespace pixweld::cuda
