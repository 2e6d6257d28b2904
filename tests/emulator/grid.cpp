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

/// Why a fiber has returned to the scheduler.
enum class Wait { for_warp, for_block, finished };

/// One CUDA thread, or the thread that launched the kernel.
struct Fiber {
    void* resume_point[5] = {};  ///< The buffer of __builtin_setjmp, which needs five words.
    unsigned shuffles = 0;       ///< Its shuffles so far, which select a half of `offered`.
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
void begin_stack_switch(void** saved, const Fiber& target) {
    __sanitizer_start_switch_fiber(saved, target.stack, target.size);
}
void end_stack_switch(void* saved, Fiber& origin) {
    __sanitizer_finish_switch_fiber(saved, &origin.stack, &origin.size);
}
#else
void begin_stack_switch(void** /*saved*/, const Fiber& /*target*/) {}
void end_stack_switch(void* /*saved*/, Fiber& /*origin*/) {}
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
        begin_stack_switch(origin.wait == Wait::finished ? nullptr : &saved, target);
        if (start != nullptr) setcontext(start);
        jump_to(target);
    }
    end_stack_switch(saved, target);
}

void wait_at_barrier(Wait wait) {
    Scheduler& current = scheduler();
    if (current.running == nullptr) die("a thread waits at a barrier that another thread never reached");
    current.running->wait = wait;
    switch_to(*current.running, current.caller);
}

void barrier() { wait_at_barrier(Wait::for_block); }

void warp_barrier() { wait_at_barrier(Wait::for_warp); }

unsigned shuffle(unsigned word, int distance) {
    Scheduler& current = scheduler();
    if (current.running == nullptr) die("only a whole warp can shuffle");
    const unsigned lane = current.state.thread.x % warp_size;
    unsigned* offered = current.offered[current.running->shuffles++ % 2];
    offered[lane] = word;
    warp_barrier();
    return lane + distance < warp_size ? offered[lane + distance] : word;
}

__attribute__((no_sanitize_address)) void fiber_main() {
    Scheduler& current = scheduler();
    end_stack_switch(nullptr, current.caller);
    current.kernel->run(current.arguments, &current.state);
    current.running->wait = Wait::finished;
    switch_to(*current.running, current.caller);
}

void resume(Fiber& fiber, unsigned thread) {
    Scheduler& current = scheduler();
    current.state.thread.x = thread;
    current.running = &fiber;
    if (fiber.stack == nullptr) {
        while (current.stacks.size() <= thread) current.stacks.emplace_back(new char[stack_size]);
        ucontext_t start{};
        getcontext(&start);
        fiber.stack = start.uc_stack.ss_sp = current.stacks[thread].get();
        fiber.size = start.uc_stack.ss_size = stack_size;
        makecontext(&start, fiber_main, 0);
        switch_to(current.caller, fiber, &start);
    } else {
        switch_to(current.caller, fiber);
    }
    current.running = nullptr;
}

std::vector<unsigned> shuffled(unsigned count) {
    std::vector<unsigned> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), scheduler().random);
    return order;
}

/// Runs a warp until all its threads wait at a block barrier or have finished, and returns which.
Wait run_warp(std::vector<Fiber>& fibers, unsigned first, bool first_round) {
    Scheduler& current = scheduler();
    for (;; first_round = false) {
        const std::vector<unsigned> order = shuffled(warp_size);
        const Fiber& leader = fibers[first + order[0]];
        for (const unsigned lane : order) {
            if (first_round && leader.wait == Wait::finished) {
                // The first thread finished without a barrier, so the others need no fibers.
                current.state.thread.x = first + lane;
                current.kernel->run(current.arguments, &current.state);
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
    Scheduler& current = scheduler();
    current.kernel = &kernel;
    current.arguments = arguments;
    std::vector<Fiber> fibers(threads);
    for (const unsigned block : shuffled(blocks)) {
        // Shared memory has the exact size and starts as NaNs, so that reading too far or too early is
        // noticed.
        std::vector<unsigned char> shared(shared_bytes, 0xff);
        current.state = {{0}, {block}, {threads}, shared.data(), barrier, warp_barrier, shuffle};
        run_block(fibers);
    }
}

}  // namespace emulator
