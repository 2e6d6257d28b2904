// A semaphore that temporarily limits how many threads compute at once, to keep cores free for other work.
// Any thread may set or lift the limit at any time.
#pragma once

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>

namespace pixweld {

class Throttle {
public:
    /// Permission to compute, held for the object's lifetime. The constructor waits for it, and takes no lock
    /// while there is no limit.
    class Permit {
    public:
        explicit Permit(Throttle& throttle) : throttle_(throttle), limit_(throttle.limit_) {
            if (limit_ > 0) throttle_.enter();
        }
        ~Permit() {
            if (limit_ > 0) throttle_.leave();
        }
        Permit(const Permit&) = delete;
        Permit& operator=(const Permit&) = delete;

        /// `wanted`, reduced to the limit that applied when the permit was taken.
        int threads_of(int wanted) const { return limit_ > 0 ? std::min(wanted, limit_) : wanted; }

    private:
        Throttle& throttle_;
        const int limit_;
    };

    void limit(int threads);
    void lift() { limit(0); }

private:
    void enter();
    void leave();

    std::mutex mutex_;
    std::condition_variable freed_;
    std::atomic<int> limit_ = 0;  ///< 0 means no limit.
    int permits_ = 0;
};

}  // namespace pixweld
