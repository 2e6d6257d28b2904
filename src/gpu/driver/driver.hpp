// The CUDA driver, loaded at run time so that pixweld also starts where there is none, and owners for its
// handles.
//
// Calling a function of `driver()` checks the result and throws a DeviceError on failure. Streams and events
// must be created and destroyed while their context is current.
#pragma once

#include <cuda.h>

#include <cstddef>
#include <mutex>

namespace pixweld::cuda {

/// Throws a DeviceError that names the call, unless `result` is success.
void check(CUresult result, const char* call);

/// While any thread captures a CUDA graph in the global mode, CUDA forbids all threads to allocate or wait,
/// and a call that tries invalidates the capture. This lifts the ban for one thread while it lives. That is
/// safe because no graph depends on replaying such a call made by pixweld.
class RelaxedCapture {
public:
    RelaxedCapture();
    ~RelaxedCapture();
    RelaxedCapture(const RelaxedCapture&) = delete;
    RelaxedCapture& operator=(const RelaxedCapture&) = delete;

private:
    CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
    bool exchanged_;
};

template <class Signature>
struct DriverFunction;

template <class... Parameters>
struct DriverFunction<CUresult(Parameters...)> {
    const char* name = nullptr;
    CUresult (*address)(Parameters...) = nullptr;
    bool relaxes_capture = false;

    /// Returns the result instead of throwing: for errors that the caller handles, and for destructors.
    CUresult unchecked(Parameters... arguments) const {
        if (!relaxes_capture) return address(arguments...);
        const RelaxedCapture relaxed;
        return address(arguments...);
    }

    void operator()(Parameters... arguments) const { check(unchecked(arguments...), name); }
};

/// The header of CUDA 13 declares only a later version, which the drivers before 12.3 lack.
// NOLINTNEXTLINE(readability-identifier-naming): the driver's name.
extern "C" CUresult cuStreamGetCaptureInfo_v2(CUstream, CUstreamCaptureStatus*, cuuint64_t*, CUgraph*,
                                              const CUgraphNode**, std::size_t*);

// Each symbol is spelled with the version that drivers have had since CUDA 12.0. The functions of the first
// list are allowed during a graph capture. Those of the second are called under a RelaxedCapture.
#define PIXWELD_CAPTURE_SAFE_FUNCTIONS(X)                       \
    X(initialize, cuInit)                                       \
    X(driver_version, cuDriverGetVersion)                       \
    X(error_name, cuGetErrorName)                               \
    X(error_string, cuGetErrorString)                           \
    X(device_count, cuDeviceGetCount)                           \
    X(device, cuDeviceGet)                                      \
    X(device_name, cuDeviceGetName)                             \
    X(device_attribute, cuDeviceGetAttribute)                   \
    X(device_memory, cuDeviceTotalMem_v2)                       \
    X(current_context, cuCtxGetCurrent)                         \
    X(current_device, cuCtxGetDevice)                           \
    X(context_id, cuCtxGetId)                                   \
    X(push_context, cuCtxPushCurrent_v2)                        \
    X(pop_context, cuCtxPopCurrent_v2)                          \
    X(pointer_attribute, cuPointerGetAttribute)                 \
    X(stream_context, cuStreamGetCtx)                           \
    X(stream_wait_event, cuStreamWaitEvent)                     \
    X(record_event, cuEventRecord)                              \
    X(is_capturing, cuStreamIsCapturing)                        \
    X(capture_info, cuStreamGetCaptureInfo_v2)                  \
    X(exchange_capture_mode, cuThreadExchangeStreamCaptureMode) \
    X(create_user_object, cuUserObjectCreate)                   \
    X(release_user_object, cuUserObjectRelease)                 \
    X(give_to_graph, cuGraphRetainUserObject)                   \
    X(launch, cuLaunchKernelEx)

#define PIXWELD_CAPTURE_UNSAFE_FUNCTIONS(X)             \
    X(retain_primary_context, cuDevicePrimaryCtxRetain) \
    X(wait_for_context, cuCtxSynchronize)               \
    X(allocate, cuMemAlloc_v2)                          \
    X(free, cuMemFree_v2)                               \
    X(create_pool, cuMemPoolCreate)                     \
    X(destroy_pool, cuMemPoolDestroy)                   \
    X(trim_pool, cuMemPoolTrimTo)                       \
    X(set_pool_attribute, cuMemPoolSetAttribute)        \
    X(allocate_in_order, cuMemAllocFromPoolAsync)       \
    X(free_in_order, cuMemFreeAsync)                    \
    X(allocate_pinned, cuMemHostAlloc)                  \
    X(free_pinned, cuMemFreeHost)                       \
    X(upload, cuMemcpyHtoDAsync_v2)                     \
    X(download, cuMemcpyDtoHAsync_v2)                   \
    X(copy_pitched, cuMemcpy2DAsync_v2)                 \
    X(create_stream, cuStreamCreate)                    \
    X(destroy_stream, cuStreamDestroy_v2)               \
    X(wait_for_stream, cuStreamSynchronize)             \
    X(create_event, cuEventCreate)                      \
    X(destroy_event, cuEventDestroy_v2)                 \
    X(query_event, cuEventQuery)                        \
    X(wait_for_event, cuEventSynchronize)               \
    X(elapsed_time, cuEventElapsedTime)                 \
    X(load_module, cuModuleLoadData)                    \
    X(module_function, cuModuleGetFunction)             \
    X(set_function_attribute, cuFuncSetAttribute)       \
    X(resident_blocks, cuOccupancyMaxActiveBlocksPerMultiprocessor)

struct Driver {
// NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration.
#define PIXWELD_DECLARE(member, symbol) DriverFunction<decltype(symbol)> member;
    PIXWELD_CAPTURE_SAFE_FUNCTIONS(PIXWELD_DECLARE)
    PIXWELD_CAPTURE_UNSAFE_FUNCTIONS(PIXWELD_DECLARE)
#undef PIXWELD_DECLARE

    int version = 0;  ///< The newest CUDA that the driver supports: 12010 for 12.1.
};

/// Loads and initialises the driver on first use. Throws a DeviceError that says why it could not.
const Driver& driver();

/// Whether this process is a fork of one that had loaded the driver. The driver does not work in such a fork.
bool is_forked();

/// Held while a timed call queues its work, and while memory or a stream is created. Creating either stalls
/// all other driver calls for milliseconds, and a stall between two timing events would be counted as work.
std::recursive_mutex& submission_mutex();

inline CUdeviceptr device_pointer(const void* address) { return reinterpret_cast<CUdeviceptr>(address); }

int device_attribute(int gpu, CUdevice_attribute attribute);

/// A primary context, until its next reset. A reset by the host program keeps the context's handle but
/// destroys all memory, modules, streams and events. Their handles may then be reused for the host program's
/// new ones.
class Context {
public:
    explicit Context(CUcontext handle) : handle_(handle) { driver().context_id(handle, &id_); }

    CUcontext get() const { return handle_; }
    bool was_reset() const;

private:
    CUcontext handle_;
    unsigned long long id_ = 0;
};

/// Makes a context current on this thread while it lives, and then restores the host program's.
class ContextScope {
public:
    explicit ContextScope(CUcontext context);
    ~ContextScope();
    ContextScope(const ContextScope&) = delete;
    ContextScope& operator=(const ContextScope&) = delete;

private:
    bool pushed_ = false;
};

/// A non-blocking stream, which does not synchronise with the default stream.
class Stream {
public:
    Stream();
    ~Stream() { driver().destroy_stream.unchecked(stream_); }
    Stream(const Stream&) = delete;
    Stream& operator=(const Stream&) = delete;

    CUstream get() const { return stream_; }

private:
    CUstream stream_ = nullptr;
};

class Event {
public:
    explicit Event(unsigned flags = CU_EVENT_DEFAULT) { driver().create_event(&event_, flags); }
    ~Event() { driver().destroy_event.unchecked(event_); }
    Event(const Event&) = delete;
    Event& operator=(const Event&) = delete;

    CUevent get() const { return event_; }
    void record(CUstream stream) const { driver().record_event(event_, stream); }
    void wait() const { driver().wait_for_event(event_); }
    bool has_happened() const;
    double milliseconds_since(const Event& start) const;

private:
    CUevent event_ = nullptr;
};

}  // namespace pixweld::cuda
