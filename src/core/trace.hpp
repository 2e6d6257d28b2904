// Named ranges on the timeline of NVIDIA Nsight. Without a profiler attached, a range costs a few
// nanoseconds.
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
