#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "cpu/thread_pool.hpp"

namespace {

/// Returns only if two threads are in the loop at once.
void meet_in_a_loop() {
    std::atomic<int> arrived = 0;
    pixweld::cpu::parallel_for(2, 2, [&](std::size_t) {
        for (++arrived; arrived < 2;) std::this_thread::yield();
    });
}

TEST(Fork, TheChildHasThreadsOfItsOwn) {
    meet_in_a_loop();
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        for (int round = 0; round < 20; ++round) meet_in_a_loop();
        _exit(0);
    }
    int status = -1;
    ASSERT_EQ(waitpid(child, &status, 0), child);
    EXPECT_EQ(status, 0);
}

}  // namespace
