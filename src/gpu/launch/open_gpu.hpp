// One open GPU with its memory pools, caches and compiled kernels. It is safe to use from many threads at
// once.
//
// It works in the primary context, which the host program's CUDA runtime uses too. It is never destroyed,
// since at exit the driver may be gone first. If the host program resets the GPU, a new Gpu takes its place
// and the old one's handles are never used again.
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
#include "gpu/launch/tap_tables.hpp"
#include "gpu/plan/launch_config.hpp"
#include "pixweld/devices.hpp"

namespace pixweld::cuda {

/// The streams and events that one call uses for images in host memory, or for timing.
struct CallStreams {
    Stream first;
    /// Created when a call first overlaps its transfers with its kernels.
    std::optional<Stream> second, third;

    Event handover{CU_EVENT_DISABLE_TIMING};  ///< Makes one stream wait for another.
    std::deque<Event> arrivals;               ///< One for each transfer chunk, recorded after its downloads.
    Event started, uploaded, computed, downloaded;  ///< Recorded by a timed call.
};

/// The methods need `context()` to be current.
class Gpu {
public:
    explicit Gpu(const GpuInfo& info);

    const GpuInfo& info() const { return info_; }
    const GpuLimits& limits() const { return limits_; }
    std::ptrdiff_t max_pitch() const { return max_pitch_; }  ///< The largest pitch that a 2D copy accepts.
    /// Whether programmatic stream serialisation is available.
    bool overlaps_launches() const { return overlaps_launches_; }
    CUcontext context() const { return context_.get(); }
    bool was_reset() const { return context_.was_reset(); }

    MemoryPool& pool(Memory kind) { return kind == Memory::pinned ? pinned_ : device_; }
    ScratchPool& scratch() { return scratch_; }
    TableCache& tables() { return tables_; }
    Uploader& uploader() { return uploader_; }

    /// The kernel in `source`. It is taken from memory or from the disk cache if possible, and otherwise
    /// compiled.
    CUfunction function(const std::string& source);

    /// Calls `use` with streams that no other call is using.
    void with_streams(const std::function<void(CallStreams&)>& use);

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
    std::list<CallStreams> idle_streams_;
};

/// The Gpu behind `backend(index)`.
Gpu& open_gpu(int index);

}  // namespace pixweld::cuda
