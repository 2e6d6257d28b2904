// Named ranges on an Nsight timeline. Without a profiler attached, one costs a few nanoseconds.
#pragma once

namespace pixweld {

class TraceRange {
public:
    explicit TraceRange(const char* name);
    ~TraceRange();
    TraceRange(const TraceRange&) = delete;
    TraceRange& operator=(const TraceRange&) = delete;
};

}  // namespace pixweld
