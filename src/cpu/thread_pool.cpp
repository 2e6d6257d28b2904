#include "cpu/thread_pool.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>

#include "platform/system.hpp"

namespace pixweld::cpu {
namespace {

struct Loop {
    const std::function<void(std::size_t)>& body;
    std::size_t count;
    std::atomic<std::size_t> next = 0;
    std::atomic<bool> failed = false;
    std::exception_ptr failure = nullptr;
    std::size_t helpers = 0;  ///< Guarded by the pool's mutex.

    void work() noexcept {
        try {
            for (std::size_t index = next++; index < count; index = next++) body(index);
        } catch (...) {
            next = count;
            if (!failed.exchange(true)) failure = std::current_exception();
        }
    }
};

class Pool {
public:
    void run(Loop& loop, std::size_t helpers) {
        {
            const std::lock_guard lock(mutex_);
            invitations_.insert(invitations_.end(), helpers, &loop);
        }
        for (std::size_t n = 0; n < helpers; ++n) invited_.notify_one();
        // After the invitations, so that the first new thread is at work while the others are being started.
        grow(helpers);
        loop.work();

        // Nobody waits for a helper that has not started, so a busy pool cannot stall a caller.
        std::unique_lock lock(mutex_);
        std::erase(invitations_, &loop);
        left_.wait(lock, [&] { return loop.helpers == 0; });
    }

private:
    void grow(std::size_t size) {
        const std::lock_guard lock(growing_);
        try {
            for (; size_ < size; ++size_) std::thread([this] { serve(); }).detach();
        } catch (const std::exception&) {
            // The work gets done with fewer threads.
        }
    }

    [[noreturn]] void serve() {
        std::unique_lock lock(mutex_);
        while (true) {
            invited_.wait(lock, [this] { return !invitations_.empty(); });
            Loop& loop = *invitations_.front();
            invitations_.pop_front();
            ++loop.helpers;
            lock.unlock();
            loop.work();
            lock.lock();
            if (--loop.helpers == 0) left_.notify_all();
        }
    }

    std::mutex mutex_;
    std::condition_variable invited_;
    std::condition_variable left_;
    std::deque<Loop*> invitations_;
    std::mutex growing_;
    std::size_t size_ = 0;
};

}  // namespace

void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t)>& body) {
    // Never destroyed: its threads sleep in it until the process ends.
    static Pool* pool = [] {
        // A forked child would wait for threads that it does not have.
        platform::on_fork([] { pool = new Pool; });
        return new Pool;
    }();
    Loop loop{body, count};
    if (count > 1 && threads > 1) {
        pool->run(loop, std::min(count, static_cast<std::size_t>(threads)) - 1);
    } else {
        loop.work();
    }
    if (loop.failure) std::rethrow_exception(loop.failure);
}

}  // namespace pixweld::cpu
