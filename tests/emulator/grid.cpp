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

struct Fiber {
    ucontext_t context{};
    const void* stack = nullptr;
    std::size_t size = 0;
    bool finished = false;
};

struct Scheduler {
    const EmulatedKernel* kernel = nullptr;
    const void* arguments = nullptr;
    EmulatedThread state{};
    Fiber home;
    Fiber* running = nullptr;  ///< Null while a thread runs on the caller's stack.
    std::vector<std::unique_ptr<char[]>> stacks;
    std::mt19937 random{1};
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

/// swapcontext by hand, because the sanitizer's version of it warns and clears a whole stack's shadow.
void switch_to(Fiber& origin, Fiber& target) {
    void* saved = nullptr;
    volatile bool back = false;
    getcontext(&origin.context);
    if (!back) {
        back = true;
        leaving(origin.finished ? nullptr : &saved, target);
        setcontext(&target.context);
    }
    arrived(saved, target);
}

void barrier() {
    Scheduler& all = scheduler();
    if (all.running == nullptr)
        die("a thread waits at a barrier that another thread of its block never reached");
    switch_to(*all.running, all.home);
}

void fiber_main() {
    Scheduler& all = scheduler();
    arrived(nullptr, all.home);
    all.kernel->run(all.arguments, &all.state);
    all.running->finished = true;
    leaving(nullptr, all.home);
    setcontext(&all.home.context);
}

void resume(Fiber& fiber, unsigned thread) {
    Scheduler& all = scheduler();
    if (fiber.stack == nullptr) {
        while (all.stacks.size() <= thread) all.stacks.emplace_back(new char[stack_size]);
        getcontext(&fiber.context);
        fiber.stack = fiber.context.uc_stack.ss_sp = all.stacks[thread].get();
        fiber.size = fiber.context.uc_stack.ss_size = stack_size;
        makecontext(&fiber.context, fiber_main, 0);
    }
    all.state.thread.x = thread;
    all.running = &fiber;
    switch_to(all.home, fiber);
    all.running = nullptr;
}

std::vector<unsigned> shuffled(unsigned count) {
    std::vector<unsigned> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), scheduler().random);
    return order;
}

void run_block(std::vector<Fiber>& fibers) {
    Scheduler& all = scheduler();
    const auto threads = static_cast<unsigned>(fibers.size());
    for (Fiber& fiber : fibers) {
        fiber.stack = nullptr;
        fiber.finished = false;
    }
    for (bool first_round = true;; first_round = false) {
        const std::vector<unsigned> order = shuffled(threads);
        const Fiber& leader = fibers[order[0]];
        resume(fibers[order[0]], order[0]);
        for (unsigned n = 1; n < threads; ++n) {
            if (first_round && leader.finished) {
                // There is no barrier, so the others need no fibers.
                all.state.thread.x = order[n];
                all.kernel->run(all.arguments, &all.state);
                continue;
            }
            resume(fibers[order[n]], order[n]);
            if (fibers[order[n]].finished != leader.finished)
                die("only some threads of a block reached a barrier");
        }
        if (leader.finished) return;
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
        // Of the exact size and full of NaNs, so that reading too far or too early shows.
        std::vector<unsigned char> shared(shared_bytes, 0xff);
        all.state = {{0}, {block}, {threads}, shared.data(), barrier};
        run_block(fibers);
    }
}

}  // namespace emulator
