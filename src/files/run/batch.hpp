// The state that all jobs of a batch share, and the buffers and timers of each worker thread.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <optional>

#include "core/stopwatch.hpp"
#include "core/trace.hpp"
#include "files/run/bands/device_dispatcher.hpp"
#include "files/run/bands/memory_budget.hpp"
#include "pixweld/error.hpp"

namespace pixweld {

/// Shared by all threads. Everything that it refers to must outlive the jobs.
struct Batch {
    const Pipeline& pipeline;
    const FileOptions& options;
    DeviceDispatcher& dispatcher;
    int threads;
    std::size_t files;                     ///< The number of files to process.
    std::atomic<double>& unstarted_bytes;  ///< The total size of the files that have no job yet.
    std::atomic<bool>& borrows_threads;    ///< Set once a job may borrow idle threads from the pool.
    /// Reports progress: the number of input bytes just finished, and whether they complete a file.
    std::function<void(double, bool)> advance;
    mutable MemoryBudget memory{options.memory, threads};

    void check_cancel() const {
        if (options.cancel != nullptr && *options.cancel) throw Error("interrupted");
    }
};

/// The buffers and times that a thread keeps from one band or frame to the next.
struct Worker {
    std::optional<Image> input;
    std::optional<Image> output;
    StageTimes times;
    /// Signalled when this worker's band is written, or its file fails.
    std::condition_variable band_written;
};

/// Adds its own lifetime to the time of a stage (decoding or encoding), and marks it on a profiler's
/// timeline.
class TimedStage {
public:
    TimedStage(const char* name, double& milliseconds) : range_(name), milliseconds_(milliseconds) {}
    ~TimedStage() { milliseconds_ += stopwatch_.milliseconds(); }
    TimedStage(const TimedStage&) = delete;
    TimedStage& operator=(const TimedStage&) = delete;

private:
    TraceRange range_;
    Stopwatch stopwatch_;
    double& milliseconds_;
};

inline void add(StageTimes& total, const StageTimes& part) {
    total.decode += part.decode;
    total.encode += part.encode;
    total.cpu += part.cpu;
    total.gpu.upload += part.gpu.upload;
    total.gpu.compute += part.gpu.compute;
    total.gpu.download += part.gpu.download;
}

}  // namespace pixweld
