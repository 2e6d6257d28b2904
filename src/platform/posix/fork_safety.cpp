// Implements ForkDelay of core/fork_safety.hpp with pthread_atfork.
#include <pthread.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <thread>

#include "core/fork_safety.hpp"

namespace pixweld {
namespace {

/// Counts the threads that are delaying forks, and keeps new ones out while a fork is in progress.
///
/// A thread registers itself and then checks for a fork, and a fork registers itself and then checks for
/// threads, so at least one sees the other. Both poll, since a lock or a condition variable would itself be
/// inherited by the child.
class ForkGate {
public:
    static void enter() {
        if (thread.nesting++ > 0) return;
        if (thread.counter == nullptr) thread.counter = &counters[next_counter++ % counters.size()];
        ++thread.counter->threads;
        while (forks_in_progress > 0 && is_before_deadline()) {
            --thread.counter->threads;
            wait_until([] { return forks_in_progress == 0; });
            ++thread.counter->threads;
        }
    }

    static void leave() {
        if (--thread.nesting == 0) --thread.counter->threads;
    }

    static void before_fork() {
        deadline = Clock::now() + std::chrono::seconds(10);
        ++forks_in_progress;
        for (const Counter& counter : counters)
            wait_until([&] { return counter.threads <= own_count(counter); });
    }

    static void in_parent() { --forks_in_progress; }

    static void in_child() {
        for (Counter& counter : counters) counter.threads = own_count(counter);
        forks_in_progress = 0;
        ++depth;
    }

    static inline int depth = 0;  ///< The number of forks between the original process and this one.

private:
    using Clock = std::chrono::steady_clock;

    /// Threads are spread over counters in separate cache lines, so that they do not contend.
    struct alignas(64) Counter {
        std::atomic<int> threads;
    };

    struct Thread {
        Counter* counter;
        int nesting;
    };

    /// The calling thread's own contribution to `counter`. A library may fork while the thread that called it
    /// is delaying forks, and that thread must not wait for itself.
    static int own_count(const Counter& counter) {
        return thread.counter == &counter && thread.nesting > 0 ? 1 : 0;
    }

    static bool is_before_deadline() { return Clock::now() < deadline.load(); }

    template <class Condition>
    static void wait_until(const Condition& holds) {
        while (!holds() && is_before_deadline()) std::this_thread::sleep_for(std::chrono::microseconds(50));
    }

    static inline std::array<Counter, 32> counters;
    static inline std::atomic<std::size_t> next_counter = 0;
    static inline std::atomic<int> forks_in_progress = 0;   ///< The forks that are in progress.
    static inline std::atomic<Clock::time_point> deadline;  ///< No wait lasts beyond this time.
    static inline thread_local Thread thread;
};

// The handlers are registered when the library loads, because a fork could interrupt a registration on first
// use.
[[maybe_unused]] const int fork_handlers =
    pthread_atfork(ForkGate::before_fork, ForkGate::in_parent, ForkGate::in_child);

}  // namespace

void ForkDelay::begin() { ForkGate::enter(); }

void ForkDelay::end() { ForkGate::leave(); }

int fork_depth() { return ForkGate::depth; }

}  // namespace pixweld
