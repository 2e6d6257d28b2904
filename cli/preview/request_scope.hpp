// The lifetime of the work for one request: it waits for its turn, and must stop once the client has gone or
// its time is up. The work calls `check` regularly to find out.
#pragma once

#include <functional>
#include <mutex>

#include "core/stopwatch.hpp"
#include "pixweld/error.hpp"

namespace pixweld::cli {

/// The client has closed the connection, so nobody waits for the response.
class Abandoned : public Error {
public:
    Abandoned() : Error("the request was dropped") {}
};

/// Requests of one kind share a mutex, so that only one of each kind uses memory and cores at a time.
using RequestMutex = std::timed_mutex;

class RequestScope {
public:
    /// Waits for `mutex` and holds it until destruction. The limit of `seconds` counts from when it is
    /// acquired.
    RequestScope(RequestMutex& mutex, std::function<bool()> is_abandoned, double seconds);

    /// Acquires a mutex. Throws Abandoned if the client leaves during the wait.
    std::unique_lock<RequestMutex> acquire(RequestMutex& mutex) const;

    bool is_abandoned() const { return is_abandoned_(); }

    /// Whether the work should stop. `check` throws if so.
    bool should_stop() const { return is_abandoned() || milliseconds() > 1000 * seconds_; }
    void check() const;

    void restart_clock() { clock_ = {}; }
    double milliseconds() const { return clock_.milliseconds(); }

private:
    const std::function<bool()> is_abandoned_;
    const double seconds_;
    const std::unique_lock<RequestMutex> lock_;
    Stopwatch clock_;
};

}  // namespace pixweld::cli
