// A pool of pinned or device memory that is kept for later calls, because pinning costs half a millisecond a
// megabyte and freeing either kind waits for the whole GPU.
//
// It is safe to use from many threads at once, and must outlive its leases. A returned block can be reused at
// once, so a lease must not be dropped while queued work still uses it.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>

#include "gpu/driver/driver.hpp"
#include "pixweld/image.hpp"

namespace pixweld::cuda {

class MemoryPool {
public:
    struct GiveBack {
        MemoryPool* pool;
        std::size_t size;
        void operator()(std::byte* block) const noexcept { pool->give_back(block, size); }
    };
    using Lease = std::unique_ptr<std::byte, GiveBack>;

    /// Keeps at most `idle_limit` bytes of unused blocks. It keeps the most recently returned, which the next
    /// call is likely to want.
    MemoryPool(CUcontext context, Memory kind, std::size_t idle_limit)
        : context_(context), kind_(kind), idle_limit_(idle_limit) {}

    /// A block of at least `size` bytes, which returns to the pool with its lease. Throws a DeviceError.
    Lease take(std::size_t size);

    /// Frees the blocks that nobody uses. Needs the context to be current.
    void release();

private:
    CUresult allocate(std::byte*& block, std::size_t size) const;
    void free(std::byte* block) const;
    void give_back(std::byte* block, std::size_t size) noexcept;

    Context context_;
    Memory kind_;
    std::size_t idle_limit_;

    struct Idle {
        std::byte* block;
        std::size_t return_order;  ///< Counts up with each block that is returned.
    };
    std::mutex mutex_;
    std::multimap<std::size_t, Idle> idle_;  ///< By size.
    std::size_t returns_ = 0;
    std::size_t idle_size_ = 0;
};

}  // namespace pixweld::cuda
