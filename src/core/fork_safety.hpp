// Keeps pixweld's global state usable in a forked child, whatever the parent's other threads were doing.
//
// A child has only the thread that forked. A lock that another thread held stays locked there, and the data
// behind it stays half changed. So state that outlives a call is changed only under a ForkDelay, and a fork
// waits until no delay is active. A lock that belongs to one call needs nothing, as the child never reaches
// it.
//
// Each operating system implements ForkDelay and `fork_depth` in its folder of src/platform.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <type_traits>

namespace pixweld {

/// While a ForkDelay exists, a fork on another thread waits. Delays may nest. Each should be brief, and must
/// not wait for a thread that holds none. A fork stops waiting after ten seconds, so that the parent cannot
/// deadlock.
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

/// A fork-safe replacement for a function's `static` variable: a child could wait forever for the
/// initialisation of a plain one. Returns the value that `make` gave when this lambda was first passed. The
/// value is never destroyed, as threads may outlive `main`.
template <class Make>
auto& fork_safe_static(const Make& make) {
    using Value = std::invoke_result_t<Make>;
    static constinit std::atomic<Value*> ready = nullptr;
    if (Value* const value = ready.load(std::memory_order_acquire)) return *value;
    const ForkDelay delay;
    static auto* const value = new Value(make());
    ready.store(value, std::memory_order_release);
    return *value;
}

/// A value that each process constructs for itself, for state that cannot survive a fork, such as a thread
/// pool. The child abandons the parent's value. No value is ever destroyed.
template <class Value>
class PerProcess {
public:
    Value& get() {
        Instance* current = latest_.load(std::memory_order_acquire);
        if (current != nullptr && current->depth == fork_depth()) return current->value;
        auto fresh = std::make_unique<Instance>();
        return latest_.compare_exchange_strong(current, fresh.get()) ? fresh.release()->value
                                                                     : current->value;
    }

private:
    struct Instance {
        int depth = fork_depth();  ///< Tells the instance of this process from that of an ancestor.
        Value value;
    };

    std::atomic<Instance*> latest_ = nullptr;
};

}  // namespace pixweld
