// Device memory for the work that is queued on a stream. It is taken and given back in the stream's order, so
// calls that follow each other use the same bytes without the host waiting for any.
#pragma once

#include <list>
#include <mutex>
#include <optional>

#include "gpu/driver/capture.hpp"
#include "gpu/driver/memory_pool.hpp"

namespace pixweld::cuda {

/// The source of one GPU's scratch memory: a memory pool of the driver's, or where it has none, as on some
/// virtual GPUs, plain blocks with an event each. The methods need the GPU's context to be current.
class ScratchPool {
public:
    ScratchPool(int gpu, MemoryPool& device, GraphMemory& graphs, std::size_t idle_limit)
        : gpu_(gpu), device_(device), graphs_(graphs), idle_limit_(idle_limit) {}

    /// Gives up the memory that no queued work uses.
    void release();

    /// For a GPU that was reset, which the driver's pools outlive. Needs no context.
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
    std::list<Block> take_block(std::size_t size, CUstream stream);
    void drop_finished_blocks();

    int gpu_;
    MemoryPool& device_;
    GraphMemory& graphs_;
    std::size_t idle_limit_;

    std::mutex mutex_;
    std::optional<CUmemoryPool> ordered_pool_;  ///< Unset until it is first needed.
    std::list<Block> blocks_;                   ///< Given back, but perhaps still in use on their streams.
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
    std::list<ScratchPool::Block> block_;  ///< At most one.
};

}  // namespace pixweld::cuda
