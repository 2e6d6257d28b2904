#include "platform/thread_pool.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>

#include "core/fork_safety.hpp"
#include "pixweld/error.hpp"
#include "platform/system.hpp"

namespace pixweld::platform {
namespace {

/// Going to sleep and being woken takes tens of microseconds, which on many cores is a good part of a loop
/// over one frame. Loops often follow each other closely, so a thread spins this long before it sleeps.
constexpr std::chrono::microseconds spin_time{200};

/// Spins until `is_ready` holds or `spin_time` has passed, and then takes the lock.
template <class Condition>
void lock_when(std::unique_lock<std::mutex>& lock, const Condition& is_ready) {
    const auto end = std::chrono::steady_clock::now() + spin_time;
    do {
        if (is_ready() && lock.try_lock()) return;
    } while (std::chrono::steady_clock::now() < end);
    lock.lock();
}

/// One call of parallel_for. Threads claim its indices one at a time.
struct ParallelLoop {
    const std::function<void(std::size_t)>& body;
    std::size_t count;
    std::atomic<std::size_t> next = 0;
    std::atomic<bool> failed = false;
    std::exception_ptr failure = nullptr;
    /// The pool's threads that are working on it. Changed only under the pool's mutex.
    std::atomic<std::size_t> helpers = 0;

    void work() noexcept {
        try {
            for (std::size_t index = next++; index < count; index = next++) body(index);
        } catch (...) {
            next = count;
            if (!failed.exchange(true)) failure = std::current_exception();
        }
    }
};

/// A loop posts one invitation for each helper that it could use, and idle threads take them in order.
class ThreadPool {
public:
    /// Runs `loop` to its end on the calling thread and up to `helpers` of the pool's.
    void run(ParallelLoop& loop, std::size_t helpers) {
        {
            const std::lock_guard lock(mutex_);
            invitations_.insert(invitations_.end(), helpers, &loop);
            has_invitations_ = true;
        }
        for (std::size_t n = 0; n < helpers; ++n) invited_.notify_one();
        // Threads are started after the invitations are posted, so that the first works while the others
        // start.
        grow(helpers);
        loop.work();

        // Unclaimed invitations are withdrawn, so that a busy pool cannot stall the caller.
        std::unique_lock lock(mutex_);
        std::erase(invitations_, &loop);
        has_invitations_ = !invitations_.empty();
        lock.unlock();
        lock_when(lock, [&] { return loop.helpers == 0; });
        helper_finished_.wait(lock, [&] { return loop.helpers == 0; });
    }

private:
    void grow(std::size_t size) {
        const std::lock_guard lock(growing_);
        try {
            for (; size_ < size; ++size_) std::thread([this] { serve(); }).detach();
        } catch (const std::exception&) {
            // If no more threads can be started, the work gets done with fewer.
        }
    }

    /// The main loop of each of the pool's threads.
    [[noreturn]] void serve() {
        std::unique_lock lock(mutex_, std::defer_lock);
        while (true) {
            lock_when(lock, [this] {
                // On a busy machine a yield may cost a time slice, so only an idle thread does it.
                if (!has_invitations_) std::this_thread::yield();
                return has_invitations_.load();
            });
            invited_.wait(lock, [this] { return !invitations_.empty(); });
            ParallelLoop& loop = *invitations_.front();
            invitations_.pop_front();
            has_invitations_ = !invitations_.empty();
            ++loop.helpers;
            lock.unlock();
            loop.work();
            lock_when(lock, [] { return true; });
            if (--loop.helpers == 0) helper_finished_.notify_all();
            lock.unlock();
        }
    }

    std::mutex mutex_;
    std::condition_variable invited_;
    std::condition_variable helper_finished_;
    std::deque<ParallelLoop*> invitations_;
    std::atomic<bool> has_invitations_ = false;  ///< For spinning threads, which do not hold the mutex.
    std::mutex growing_;
    std::size_t size_ = 0;
};

}  // namespace

void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t)>& body) {
    // A forked child has none of its parent's threads.
    static constinit PerProcess<ThreadPool> pool;
    ParallelLoop loop{body, count};
    if (count > 1 && threads > 1) {
        pool.get().run(loop, std::min(count, static_cast<std::size_t>(threads)) - 1);
    } else {
        loop.work();
    }
    if (loop.failure) std::rethrow_exception(loop.failure);
}

int thread_count(int requested) {
    if (requested < 0 || requested > max_threads) {
        throw UsageError(
            fmt::format("the number of threads must be from 1 to {}, not {}", max_threads, requested));
    }
    return requested == 0 ? platform::usable_cores() : requested;
}

}  // namespace pixweld::platform
