// The state behind the CUDA driver's interface, which the emulator keeps in host memory.
//
// Queued work runs as late as it may, when somebody waits for it, so that a missing wait or a buffer that
// is used again too soon gives wrong bytes. Calls that need a context fail without one. The use of a handle
// from before a reset, or of another GPU's, ends the process.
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
    unsigned long long id = 0;  ///< A new one for each life, and 0 while the context does not exist.
    CUstream default_stream = nullptr;

    int max_shared_bytes() const;
};

struct CUgraph_st {
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
    std::thread::id thread;
    bool is_invalidated = false;
    std::vector<std::function<void()>> nodes;
    std::vector<std::shared_ptr<void>> owned;  ///< User objects and allocations, which executables share.
};

struct CUstream_st {
    CUcontext context = nullptr;
    unsigned long long context_id = 0;
    bool is_blocking = false;
    CUgraph capture = nullptr;

    std::deque<std::function<void()>> queued;
    long started = 0;
    long finished = 0;

    void add(std::function<void()> work) {
        if (capture != nullptr) return capture->nodes.push_back(std::move(work));
        queued.push_back(std::move(work));
        ++started;
    }

    void run_until(long count) {
        for (; finished < count; ++finished, queued.pop_front()) queued.front()();
    }

    void finish() { run_until(started); }
};

namespace emulator {

inline constexpr int max_pitch = 1 << 20;  // Far less than a real one, so that tests can exceed it.

struct Block {
    std::size_t size;
    CUcontext context;
};
using Blocks = std::map<const char*, Block>;

struct LoadedKernel {
    unsigned long long context_id;
    int architecture;
    unsigned shared_limit = 48 << 10;
};

struct Machine {
    std::mutex mutex;
    std::vector<CUctx_st> gpus;
    unsigned long long contexts_made = 0;
    std::deque<CUstream_st> streams;
    std::vector<CUgraph> captures;
    Blocks device_blocks;
    Blocks pinned_blocks;
    std::map<CUmodule, LoadedKernel> modules;
    std::map<CUfunction, LoadedKernel> functions;
};

Machine& machine();

inline int driver_version() { return static_cast<int>(setting("PIXWELD_EMULATOR_DRIVER", 13000)); }

/// The calling thread's, or null.
CUcontext current_context();

/// Ends the process unless a handle that was made in the context `id` may be used in the current one.
void check_owner(unsigned long long id, const char* handle);

/// Gives the current context's default stream for null.
CUstream resolve(CUstream stream);

CUstream make_stream(CUcontext context);

/// Runs all that is queued in the current context.
void finish_context();

/// Frees the memory of a context that is reset.
void free_all(CUcontext context);

/// Invalidates the captures that forbid this thread to allocate or wait, and says whether there are any.
bool breaks_a_capture();

/// `care` is `context` for a call that a capture forbids unless the thread's mode is relaxed.
enum class Needs { nothing, context, care };

template <class Body>
CUresult call(const char* function, Needs needs, Body body) {
    if (is_doomed(function)) {
        if (const std::optional<int> code = requested_error()) return static_cast<CUresult>(*code);
        return std::strstr(function, "Alloc") != nullptr ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_ERROR_UNKNOWN;
    }
    const std::lock_guard lock(machine().mutex);
    if (needs != Needs::nothing) {
        if (current_context() == nullptr) return CUDA_ERROR_INVALID_CONTEXT;
        if (current_context()->id == 0) return CUDA_ERROR_CONTEXT_IS_DESTROYED;
    }
    if (needs == Needs::care && breaks_a_capture()) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    if constexpr (std::is_void_v<decltype(body())>) {
        body();
        return CUDA_SUCCESS;
    } else {
        return body();
    }
}

}  // namespace emulator

// Each is the body of an entry point.
#define ANYWHERE(...) return emulator::call(__func__, emulator::Needs::nothing, [&] { __VA_ARGS__; })
#define IN_CONTEXT(...) return emulator::call(__func__, emulator::Needs::context, [&] { __VA_ARGS__; })
#define WITH_CARE(...) return emulator::call(__func__, emulator::Needs::care, [&] { __VA_ARGS__; })
