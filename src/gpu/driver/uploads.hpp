// The bytes that kernels read besides pixels: tables of taps, and the jobs and weights that do not fit among
// a launch's parameters. They travel in the order of the launch's stream, and an event tells when their
// memory may be used again, so the host never waits for the whole GPU.
#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "gpu/driver/capture.hpp"
#include "gpu/driver/memory_pool.hpp"

namespace pixweld::cuda {

/// Bytes that have their place in device memory, where an Uploader puts them before a kernel needs them.
class Upload {
public:
    Upload(MemoryPool& device, std::span<const std::byte> bytes)
        : memory_(device.take(bytes.size())), waiting_(bytes.begin(), bytes.end()) {}

    const std::byte* data() const { return memory_.get(); }
    std::size_t capacity() const { return memory_.get_deleter().size; }

    /// Set if the owner waits for the whole GPU before it drops the bytes. Launches then need no event.
    bool is_resident = false;

private:
    friend class Uploader;

    MemoryPool::Lease memory_;
    mutable std::vector<std::byte> waiting_;  ///< Empty once the bytes are known to have arrived.
    mutable std::atomic<bool> has_arrived_ = false;
};

using Uploads = std::vector<std::shared_ptr<const Upload>>;

/// Safe to use from many threads at once. The methods need the GPU's context to be current.
class Uploader {
public:
    Uploader(MemoryPool& pinned, GraphMemory& graphs) : pinned_(pinned), graphs_(graphs) {}

    /// Calls `launch`, which queues a kernel on `stream` that reads `uploads`. They arrive before the kernel
    /// starts, and last until it has run.
    void deliver(const Uploads& uploads, CUstream stream, const std::function<void()>& launch);

    /// Drops what was kept for the launches that have run.
    void reclaim();

private:
    /// What is kept until one launch has run.
    struct Pending {
        Uploads uploads;
        MemoryPool::Lease staging;
        std::size_t bytes = 0;
        Event finished{CU_EVENT_DISABLE_TIMING};
    };

    /// The launches of one stream, oldest first. A busy stream must hold up no other.
    struct Backlog {
        std::list<Pending> launches;
        std::size_t bytes = 0;

        void move_oldest_to(std::list<Pending>& taken);
    };

    static void mark_arrived(const Uploads& uploads);
    void wait_for_room(CUstream stream);
    void enqueue_copies(Pending& pending, CUstream stream);
    void give_to_graph(const Uploads& uploads, CUstream stream);

    MemoryPool& pinned_;
    GraphMemory& graphs_;

    std::mutex mutex_;  ///< It also guards each upload's waiting bytes.
    std::map<CUstream, Backlog> backlogs_;
    std::optional<Stream> beside_captures_;
};

}  // namespace pixweld::cuda
