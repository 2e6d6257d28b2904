// State that a forked child can go on using, whatever the parent's other threads were doing.
//
// A child has only the thread that forked. A lock that another thread held stays locked there, and what it
// guards stays half changed. So state that outlives a call is changed only under a ForkDelay, and a fork
// waits for those to end. Locks that belong to one call need nothing, as the child never reaches them.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <type_traits>

namespace pixweld {

/// While one lives, a fork on another thread waits. They may nest. Each should be brief, and must not wait
/// for a thread that has none: a fork gives up after ten seconds, so that the parent cannot deadlock.
class ForkDelay {
public:
    ForkDelay() { begin(); }
    ~ForkDelay() { end(); }
    ForkDelay(const ForkDelay&) = delete;
    ForkDelay& operator=(const ForkDelay&) = delete;

private:
    friend class ForkSafeMutex;
    static void begin();
    static void end();
};

/// A mutex that delays forks while it is held, so that a child finds it unlocked.
class ForkSafeMutex {
public:
    void lock() {
        ForkDelay::begin();
        mutex_.lock();
    }

    void unlock() {
        mutex_.unlock();
        ForkDelay::end();
    }

private:
    std::mutex mutex_;
};

/// How many forks lie between this process and the one that loaded the library.
int fork_depth();

/// Takes the place of a function's `static` variable, whose construction a child could wait for forever. Each
/// lambda has one value, which is never destroyed, as threads may outlive `main`.
template <class Make>
auto& made_once(const Make& make) {
    using Value = std::invoke_result_t<Make>;
    static constinit std::atomic<Value*> ready = nullptr;
    if (Value* const value = ready.load(std::memory_order_acquire)) return *value;
    const ForkDelay delay;
    static auto* const value = new Value(make());
    ready.store(value, std::memory_order_release);
    return *value;
}

/// A value that each process makes anew, for what a fork cannot wait for, such as a pool of threads. The
/// parent's is abandoned in the child, and none is ever destroyed.
template <class Value>
class PerProcess {
public:
    Value& get() {
        Made* made = latest_.load(std::memory_order_acquire);
        if (made != nullptr && made->depth == fork_depth()) return made->value;
        auto fresh = std::make_unique<Made>();
        return latest_.compare_exchange_strong(made, fresh.get()) ? fresh.release()->value : made->value;
    }

private:
    struct Made {
        int depth = fork_depth();
        Value value;
    };

    std::atomic<Made*> latest_ = nullptr;
};

}  // namespace pixweld
