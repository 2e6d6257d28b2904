#include "preview/request_scope.hpp"

#include <fmt/format.h>

namespace pixweld::cli {

RequestScope::RequestScope(RequestMutex& mutex, std::function<bool()> is_abandoned, double seconds)
    : is_abandoned_(std::move(is_abandoned)), seconds_(seconds), lock_(acquire(mutex)) {}

std::unique_lock<RequestMutex> RequestScope::acquire(RequestMutex& mutex) const {
    std::unique_lock lock(mutex, std::defer_lock);
    while (!is_abandoned()) {
        if (lock.try_lock_for(std::chrono::milliseconds(20))) return lock;
    }
    throw Abandoned();
}

void RequestScope::check() const {
    if (is_abandoned()) throw Abandoned();
    if (should_stop())
        throw UsageError(fmt::format("this was stopped at the preview's limit of {} s", seconds_));
}

}  // namespace pixweld::cli
