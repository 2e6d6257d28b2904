#include "files/run/bands/throttle.hpp"

namespace pixweld {

void Throttle::limit(int threads) {
    const std::lock_guard lock(mutex_);
    limit_ = threads;
    freed_.notify_all();
}

void Throttle::enter() {
    std::unique_lock lock(mutex_);
    freed_.wait(lock, [this] { return limit_ == 0 || permits_ < limit_; });
    ++permits_;
}

void Throttle::leave() {
    const std::lock_guard lock(mutex_);
    --permits_;
    freed_.notify_one();
}

}  // namespace pixweld
