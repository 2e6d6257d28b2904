#include "grid.hpp"

#include <ucontext.h>

#include <algorithm>
#include <memory>
#include <numeric>
#include <random>
#include <vector>

#include "calls.hpp"

#if defined(__SANITIZE_ADDRESS__)
#include <sanitizer/common_interface_defs.h>
#endif

namespace emulator {
namespace {

constexpr std::size_t stack_size = std::size_t{256} << 10;

constexpr int warp_size = 32;

enum class Wait { for_warp, for_block, finished };

struct Fiber {
    void* resume_point[5] = {};
    unsigned shuffles = 0;
    const void* stack = nullptr;
    std::size_t size = 0;
    Wait wait = Wait::for_block;
};

struct Scheduler {
    const EmulatedKernel* kernel = nullptr;
    const void* arguments = nullptr;
    EmulatedThread state{};
    Fiber caller;
    Fiber* running = nullptr;  ///< Null while a CUDA thread runs directly on the caller's stack.
    std::vector<std::unique_ptr<char[]>> stacks;
    std::mt19937 random{1};
    /// The words of a shuffle, double-buffered: a thread may offer its next word before the others have read
    /// its last.
    unsigned offered[2][warp_size] = {};
};

Scheduler& scheduler() {
    static auto* const instance = new Scheduler;
    return *instance;
}

// AddressSanitizer must be told whenever the stack changes.
#if defined(__SANITIZE_ADDRESS__)
void leaving(void** saved, const Fiber& target) {
    __sanitizer_start_switch_fiber(saved, target.stack, target.size);
}
void arrived(void* saved, Fiber& origin) {
    __sanitizer_finish_switch_fiber(saved, &origin.stack, &origin.size);
}
#else
void leaving(void** /*saved*/, const Fiber& /*target*/) {}
void arrived(void* /*saved*/, Fiber& /*origin*/) {}
#endif

__attribute__((noinline, no_sanitize_address)) void jump_to(Fiber& target) {
    __builtin_longjmp(target.resume_point, 1);
}

/// Switches fibers. This avoids swapcontext, whose system call would take most of the time. `start` is needed
/// the first time that a fiber runs.
__attribute__((noinline, no_sanitize_address)) void switch_to(Fiber& origin, Fiber& target,
                                                              const ucontext_t* start = nullptr) {
    void* saved = nullptr;
    if (__builtin_setjmp(origin.resume_point) == 0) {
        leaving(origin.wait == Wait::finished ? nullptr : &saved, target);
        if (start != nullptr) setcontext(start);
        jump_to(target);
    }
    arrived(saved, target);
}

void wait_at_barrier(Wait wait) {
    Scheduler& all = scheduler();
    if (all.running == nullptr) die("a thread waits at a barrier that another thread never reached");
    all.running->wait = wait;
    switch_to(*all.running, all.caller);
}

void barrier() { wait_at_barrier(Wait::for_block); }

void warp_barrier() { wait_at_barrier(Wait::for_warp); }

unsigned shuffle(unsigned word, int distance) {
    Scheduler& all = scheduler();
    if (all.running == nullptr) die("only a whole warp can shuffle");
    const unsigned lane = all.state.thread.x % warp_size;
    unsigned* offered = all.offered[all.running->shuffles++ % 2];
    offered[lane] = word;
    warp_barrier();
    return lane + distance < warp_size ? offered[lane + distance] : word;
}

__attribute__((no_sanitize_address)) void fiber_main() {
    Scheduler& all = scheduler();
    arrived(nullptr, all.caller);
    all.kernel->run(all.arguments, &all.state);
    all.running->wait = Wait::finished;
    switch_to(*all.running, all.caller);
}

void resume(Fiber& fiber, unsigned thread) {
    Scheduler& all = scheduler();
    all.state.thread.x = thread;
    all.running = &fiber;
    if (fiber.stack == nullptr) {
        while (all.stacks.size() <= thread) all.stacks.emplace_back(new char[stack_size]);
        ucontext_t start{};
        getcontext(&start);
        fiber.stack = start.uc_stack.ss_sp = all.stacks[thread].get();
        fiber.size = start.uc_stack.ss_size = stack_size;
        makecontext(&start, fiber_main, 0);
        switch_to(all.caller, fiber, &start);
    } else {
        switch_to(all.caller, fiber);
    }
    all.running = nullptr;
}

std::vector<unsigned> shuffled(unsigned count) {
    std::vector<unsigned> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), scheduler().random);
    return order;
}

/// Runs a warp until all its threads wait at a block barrier or have finished, and returns which.
Wait run_warp(std::vector<Fiber>& fibers, unsigned first, bool first_round) {
    Scheduler& all = scheduler();
    for (;; first_round = false) {
        const std::vector<unsigned> order = shuffled(warp_size);
        const Fiber& leader = fibers[first + order[0]];
        for (const unsigned lane : order) {
            if (first_round && leader.wait == Wait::finished) {
                // The first thread finished without a barrier, so the others need no fibers.
                all.state.thread.x = first + lane;
                all.kernel->run(all.arguments, &all.state);
                continue;
            }
            resume(fibers[first + lane], first + lane);
            if (fibers[first + lane].wait != leader.wait)
                die("only some threads of a warp reached a barrier");
        }
        if (leader.wait != Wait::for_warp) return leader.wait;
    }
}

void run_block(std::vector<Fiber>& fibers) {
    std::ranges::fill(fibers, Fiber{});
    for (bool first_round = true;; first_round = false) {
        std::vector<Wait> waits;
        for (const unsigned warp : shuffled(static_cast<unsigned>(fibers.size()) / warp_size)) {
            waits.push_back(run_warp(fibers, warp * warp_size, first_round));
            if (waits.back() != waits.front()) die("only some warps of a block reached a barrier");
        }
        if (waits.front() == Wait::finished) return;
    }
}

}  // namespace

void run_grid(const EmulatedKernel& kernel, const void* arguments, unsigned blocks, unsigned threads,
              unsigned shared_bytes) {
    Scheduler& all = scheduler();
    all.kernel = &kernel;
    all.arguments = arguments;
    std::vector<Fiber> fibers(threads);
    for (const unsigned block : shuffled(blocks)) {
        // Shared memory has the exact size and starts as NaNs, so that reading too far or too early is
        // noticed.
        std::vector<unsigned char> shared(shared_bytes, 0xff);
        all.state = {{0}, {block}, {threads}, shared.data(), barrier, warp_barrier, shuffle};
        run_block(fibers);
    }
}

}  // namespace emulator
