// Copies to the GPU the bytes that kernels read besides pixels: tables of taps, and jobs and weights that do
// not fit among a launch's parameters. The copies are queued on the launch's stream, and an event shows when
// their memory may be reused, so the host never waits for the whole GPU.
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

/// Bytes with device memory allocated for them. An Uploader copies them there before a kernel needs them.
class Upload {
public:
    Upload(MemoryPool& device, std::span<const std::byte> bytes)
        : memory_(device.take(bytes.size())), host_copy_(bytes.begin(), bytes.end()) {}

    const std::byte* data() const { return memory_.get(); }
    std::size_t capacity() const { return memory_.get_deleter().size; }

    /// Set if the owner waits for the whole GPU before it drops the upload. Launches then need no event.
    bool is_resident = false;

private:
    friend class Uploader;

    MemoryPool::Lease memory_;
    /// The copy on the host, until the upload is known to be complete.
    mutable std::vector<std::byte> host_copy_;
    mutable std::atomic<bool> has_arrived_ = false;
};

using Uploads = std::vector<std::shared_ptr<const Upload>>;

/// Safe to use from many threads at once. The methods need the GPU's context to be current.
class Uploader {
public:
    Uploader(MemoryPool& pinned, GraphMemory& graphs) : pinned_(pinned), graphs_(graphs) {}

    /// Calls `launch`, which must queue on `stream` a kernel that reads `uploads`. The uploads are complete
    /// before the kernel starts, and are kept until it has run.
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

    /// The pending launches of one stream, oldest first. They are kept by stream so that a busy one delays no
    /// other.
    struct Backlog {
        std::list<Pending> launches;
        std::size_t bytes = 0;

        void move_oldest_to(std::list<Pending>& taken);
    };

    /// Records that the copies are complete, and frees their bytes on the host. Needs `mutex_` to be held.
    static void mark_arrived(const Uploads& uploads);
    /// Waits for the oldest launches of `stream` until its backlog is within the limits.
    void wait_for_room(CUstream stream);
    void enqueue_copies(Pending& pending, CUstream stream);
    void give_to_graph(const Uploads& uploads, CUstream stream);

    MemoryPool& pinned_;
    GraphMemory& graphs_;

    std::mutex mutex_;  ///< Also guards each upload's `host_copy_`.
    std::map<CUstream, Backlog> backlogs_;
    std::optional<Stream> uncaptured_stream_;
};

}  // namespace pixweld::cuda
