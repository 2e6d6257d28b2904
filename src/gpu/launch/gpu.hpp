// One open GPU and what is kept for it. It works in the primary context, which the host program's CUDA
// runtime uses too, and is never destroyed: at exit the driver may be gone before it. If the host resets the
// GPU, a new Gpu takes its place and the old one's handles are never used again.
#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "gpu/driver/driver.hpp"
#include "gpu/driver/memory_pool.hpp"
#include "gpu/driver/scratch.hpp"
#include "gpu/driver/uploads.hpp"
#include "gpu/launch/tables.hpp"
#include "gpu/plan/launch_config.hpp"
#include "pixweld/devices.hpp"

namespace pixweld::cuda {

/// The streams and events of one call at a time.
struct Queue {
    Stream first;
    std::optional<Stream> second, third;  ///< Once a call has overlapped its stages.

    Event handover{CU_EVENT_DISABLE_TIMING};        ///< From one stream to another.
    std::deque<Event> arrivals;                     ///< Of downloads.
    Event started, uploaded, computed, downloaded;  ///< For timing.
};

/// The methods need `context()` to be current.
class Gpu {
public:
    explicit Gpu(const GpuInfo& info);

    const GpuInfo& info() const { return info_; }
    const GpuLimits& limits() const { return limits_; }
    std::ptrdiff_t max_pitch() const { return max_pitch_; }        ///< Of a copy.
    bool overlaps_launches() const { return overlaps_launches_; }  ///< By programmatic stream serialization.
    CUcontext context() const { return context_.get(); }
    bool was_reset() const { return context_.was_reset(); }

    MemoryPool& pool(Memory kind) { return kind == Memory::pinned ? pinned_ : device_; }
    ScratchPool& scratch() { return scratch_; }
    TableCache& tables() { return tables_; }
    Uploader& uploader() { return uploader_; }

    /// The entry point of `source`: already loaded, or from the disk cache, or compiled.
    CUfunction function(const std::string& source);

    /// Lends a queue to `use`.
    void with_queue(const std::function<void(Queue&)>& use);

    /// Waits for the whole GPU, and frees the memory that no call, image or graph holds.
    void release_memory();

private:
    struct Function {
        std::mutex mutex;
        CUfunction handle = nullptr;
    };

    CUmodule load_module(const std::string& source) const;

    GpuInfo info_;
    GpuLimits limits_;
    std::ptrdiff_t max_pitch_;
    bool overlaps_launches_;
    Context context_;
    MemoryPool pinned_;
    MemoryPool device_;
    GraphMemory graphs_;
    ScratchPool scratch_;
    TableCache tables_;
    Uploader uploader_;

    std::mutex mutex_;
    std::map<std::string, Function> functions_;
    std::list<Queue> idle_queues_;
};

/// That of `backend(index)`.
Gpu& open_gpu(int index);

}  // namespace pixweld::cuda
