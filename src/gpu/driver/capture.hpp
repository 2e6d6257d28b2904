// Support for calls on a stream that is being captured into a CUDA graph. The graph may run at any time and
// any number of times, so it must own all of pixweld's memory that its kernels use.
#pragma once

#include <atomic>
#include <list>
#include <memory>
#include <mutex>
#include <vector>

#include "gpu/driver/driver.hpp"

namespace pixweld::cuda {

/// Whether `stream` is being captured. Throws a UsageError if a capture keeps it from taking any work. Needs
/// a current context.
bool is_captured(CUstream stream);

/// Throws a UsageError if `stream` is being captured, and leaves the capture valid. `what` is the subject of
/// the message.
void refuse_capture(CUstream stream, const char* what);

/// The memory that graphs own. Safe to use from many threads at once.
class GraphMemory {
public:
    /// Keeps `memory` until the graph that `stream` is capturing, its clones and its executables are
    /// destroyed.
    void keep(CUstream stream, std::vector<std::shared_ptr<const void>> memory);

    /// Drops the memory of the graphs that have been destroyed.
    void reclaim();

private:
    /// The memory that one call has given to a graph. The driver sets `is_unused` when it destroys the graph.
    struct GraphHold {
        std::vector<std::shared_ptr<const void>> memory;
        std::atomic<bool> is_unused = false;
    };

    std::mutex mutex_;
    std::list<GraphHold> holds_;
};

}  // namespace pixweld::cuda
