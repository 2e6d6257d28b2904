#include "preview/request_scope.hpp"

#include <fmt/format.h>

namespace pixweld::cli {

RequestScope::RequestScope(Lane& lane, std::function<bool()> is_abandoned, double seconds)
    : is_abandoned_(std::move(is_abandoned)), seconds_(seconds), turn_(enter(lane)) {}

std::unique_lock<Lane> RequestScope::enter(Lane& lane) const {
    std::unique_lock turn(lane, std::defer_lock);
    while (!is_abandoned()) {
        if (turn.try_lock_for(std::chrono::milliseconds(20))) return turn;
    }
    throw Abandoned();
}

void RequestScope::check() const {
    if (is_abandoned()) throw Abandoned();
    if (is_over()) throw UsageError(fmt::format("this was stopped at the preview's limit of {} s", seconds_));
}

}  // namespace pixweld::cli
