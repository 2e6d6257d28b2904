// What the jobs of a batch share.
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

struct Batch {
    const Pipeline& pipeline;
    const FileOptions& options;
    DeviceDispatcher& processor;
    int threads;
    std::size_t files;
    std::atomic<double>& unstarted_bytes;  ///< Of the files that have no job yet.
    std::atomic<bool>& lends_threads;      ///< Set once a band has asked the pool for help.
    /// Takes bytes of input that are newly done, and whether they complete a file.
    std::function<void(double, bool)> advance;
    mutable MemoryBudget memory{options.memory, threads};

    void check_cancel() const {
        if (options.cancel != nullptr && *options.cancel) throw Error("interrupted");
    }
};

/// What a thread keeps from one band or frame to the next.
struct Worker {
    std::optional<Image> input;
    std::optional<Image> output;
    StageTimes times;
    std::condition_variable band_written;
};

/// Adds its lifetime to a stage's time, and shows it on a profiler's timeline.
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
