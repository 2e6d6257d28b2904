// The work for one request, which ends as soon as nobody waits for it or its time is up.
#pragma once

#include <functional>
#include <mutex>

#include "core/stopwatch.hpp"
#include "pixweld/error.hpp"

namespace pixweld::cli {

class Abandoned : public Error {
public:
    Abandoned() : Error("the request was dropped") {}
};

/// Requests of one kind take turns, so that memory and cores are spent on one of each.
using Lane = std::timed_mutex;

class RequestScope {
public:
    /// Waits for its turn. From then on it has `seconds`.
    RequestScope(Lane& lane, std::function<bool()> is_abandoned, double seconds);

    /// Waits for another lane too.
    std::unique_lock<Lane> enter(Lane& lane) const;

    bool is_abandoned() const { return is_abandoned_(); }

    /// Whether the work should end. `check` throws if so.
    bool is_over() const { return is_abandoned() || milliseconds() > 1000 * seconds_; }
    void check() const;

    void restart_clock() { clock_ = {}; }
    double milliseconds() const { return clock_.milliseconds(); }

private:
    const std::function<bool()> is_abandoned_;
    const double seconds_;
    const std::unique_lock<Lane> turn_;
    Stopwatch clock_;
};

}  // namespace pixweld::cli
