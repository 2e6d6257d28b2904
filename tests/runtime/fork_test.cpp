// The thread pool, locks and lazily made values must still work in the child of a fork.
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <functional>
#include <thread>

#include "core/fork_safety.hpp"
#include "platform/thread_pool.hpp"

namespace {

/// Returns only if two threads run a parallel loop at the same time.
void rendezvous() {
    std::atomic<int> arrived = 0;
    pixweld::platform::parallel_for(2, 2, [&](std::size_t) {
        for (++arrived; arrived < 2;) std::this_thread::yield();
    });
}

/// Forks, and returns whether `condition` is true in the child. The child is killed after a minute.
bool holds_in_a_child(const std::function<bool()>& condition) {
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        _exit(condition() ? 0 : 1);
    }
    int status = -1;
    return waitpid(child, &status, 0) == child && status == 0;
}

/// Sets `has_begun`, and then takes long enough for a fork to happen before it returns.
int compute_slowly(std::atomic<bool>& has_begun) {
    has_begun = true;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    return 7;
}

TEST(Fork, TheChildHasThreadsOfItsOwn) {
    rendezvous();
    EXPECT_TRUE(holds_in_a_child([] {
        for (int round = 0; round < 20; ++round) rendezvous();
        return true;
    }));
}

TEST(Fork, TheChildFindsLocksFreeAndChangesComplete) {
    pixweld::ForkSafeMutex outer, inner;
    std::atomic<bool> has_begun = false;
    int value = 0;
    const std::jthread other([&] {
        const std::lock_guard first(outer);
        const int result = compute_slowly(has_begun);
        // The fork is waiting by now, and must not keep this thread from its second lock.
        const std::lock_guard second(inner);
        value = result;
    });
    while (!has_begun) std::this_thread::yield();
    EXPECT_TRUE(holds_in_a_child([&] {
        const std::lock_guard lock(outer);
        return value == 7;
    }));
}

TEST(Fork, TheChildFindsAValueThatWasBeingMade) {
    std::atomic<bool> has_begun = false;
    const auto value = [&] { return pixweld::fork_safe_static([&] { return compute_slowly(has_begun); }); };
    const std::jthread other(value);
    while (!has_begun) std::this_thread::yield();
    EXPECT_TRUE(holds_in_a_child([&] { return value() == 7; }));
}

}  // namespace
