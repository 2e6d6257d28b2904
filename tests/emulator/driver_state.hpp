// The state of the emulated CUDA driver, which is all in host memory, and the macros that its entry points
// are written with.
//
// Queued work runs as late as it may, when something waits for it, so that a missing wait or a buffer that is
// reused too soon gives wrong bytes. Calls that need a context fail without one. Using a handle from before a
// reset, or from another GPU, aborts the process.
#pragma once

#include <cuda.h>

#include <chrono>
#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "calls.hpp"
#include "settings.hpp"

/// One GPU and its primary context.
struct CUctx_st {
    int index = 0;
    int compute_capability = 0;
    unsigned long long id = 0;  ///< A new id each time the context is created, and 0 while it does not exist.
    CUstream default_stream = nullptr;

    int max_shared_bytes() const;
};

struct CUgraph_st {
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
    std::thread::id thread;
    bool is_invalidated = false;
    std::vector<std::function<void()>> nodes;
    /// User objects and allocations, shared with executable graphs.
    std::vector<std::shared_ptr<void>> owned;
};

/// A queue of work that runs only when something waits for it.
struct CUstream_st {
    CUcontext context = nullptr;
    unsigned long long context_id = 0;
    bool is_blocking = false;   ///< It was created without CU_STREAM_NON_BLOCKING.
    CUgraph capture = nullptr;  ///< While it is being captured, the graph that receives its work.

    std::deque<std::function<void()>> queued;
    long submitted = 0;  ///< The pieces of work that have ever been queued.
    long finished = 0;

    void add(std::function<void()> work) {
        if (capture != nullptr) return capture->nodes.push_back(std::move(work));
        queued.push_back(std::move(work));
        ++submitted;
    }

    /// Runs queued work until `count` pieces have finished in all.
    void run_until(long count) {
        for (; finished < count; ++finished, queued.pop_front()) queued.front()();
    }

    void finish() { run_until(submitted); }
};

namespace emulator {

inline constexpr int max_pitch = 1 << 20;  // Far below a real GPU's limit, so that tests can exceed it.

struct Allocation {
    std::size_t size;
    CUcontext context;
};
/// Keyed by the address of the first byte.
using Allocations = std::map<const char*, Allocation>;

struct LoadedKernel {
    unsigned long long context_id;
    int architecture;
    unsigned shared_limit = 48 << 10;  ///< Bytes of shared memory. cuFuncSetAttribute raises it.
};

/// Entry points hold `mutex` while they use the other members.
struct DriverState {
    std::mutex mutex;
    std::vector<CUctx_st> gpus;
    unsigned long long contexts_created = 0;
    std::deque<CUstream_st> streams;
    std::vector<CUgraph> captures;
    Allocations device_allocations;
    Allocations pinned_allocations;
    std::map<CUmodule, LoadedKernel> modules;
    std::map<CUfunction, LoadedKernel> functions;
};

DriverState& driver_state();

inline int driver_version() { return static_cast<int>(setting("PIXWELD_EMULATOR_DRIVER", 13000)); }

/// The calling thread's current context, or null.
CUcontext current_context();

/// Aborts unless a handle that was made in the context `id` may be used in the current context.
void check_owner(unsigned long long id, const char* handle);

/// Returns `stream` after checking its context, or the current context's default stream for null.
CUstream resolve(CUstream stream);

CUstream make_stream(CUcontext context);

/// Runs all work that is queued in the current context.
void finish_context();

/// Frees the memory of a context that is reset.
void free_all(CUcontext context);

/// Invalidates the stream captures that forbid this thread to allocate or wait, and returns whether there are
/// any.
bool breaks_a_capture();

/// What an entry point requires. `no_capture` is a context, and also no stream capture that forbids the call.
/// A thread in the relaxed capture mode is never forbidden.
enum class Precondition { nothing, context, no_capture };

/// The implementation of the macros below. `body` returns a CUresult, or nothing for success.
template <class Body>
CUresult call(const char* function, Precondition precondition, Body body) {
    if (should_fail(function)) {
        if (const std::optional<int> code = requested_error()) return static_cast<CUresult>(*code);
        return std::strstr(function, "Alloc") != nullptr ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_ERROR_UNKNOWN;
    }
    const std::lock_guard lock(driver_state().mutex);
    if (precondition != Precondition::nothing) {
        if (current_context() == nullptr) return CUDA_ERROR_INVALID_CONTEXT;
        if (current_context()->id == 0) return CUDA_ERROR_CONTEXT_IS_DESTROYED;
    }
    if (precondition == Precondition::no_capture && breaks_a_capture())
        return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    if constexpr (std::is_void_v<decltype(body())>) {
        body();
        return CUDA_SUCCESS;
    } else {
        return body();
    }
}

}  // namespace emulator

// Each macro is the whole body of an entry point: it counts the call, injects faults, takes the lock and
// checks the entry point's `Precondition`.
#define ANYWHERE(...) return emulator::call(__func__, emulator::Precondition::nothing, [&] { __VA_ARGS__; })
#define IN_CONTEXT(...) return emulator::call(__func__, emulator::Precondition::context, [&] { __VA_ARGS__; })
#define UNLESS_CAPTURING(...) \
    return emulator::call(__func__, emulator::Precondition::no_capture, [&] { __VA_ARGS__; })
