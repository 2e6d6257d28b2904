// The CUDA driver, opened at run time. Calling one of its functions checks the result.
#pragma once

#include <cuda.h>

#include <mutex>

namespace pixweld::cuda {

/// Throws a DeviceError that names the call, unless `result` is success.
void check(CUresult result, const char* call);

template <class Signature>
struct DriverFunction;

template <class... Parameters>
struct DriverFunction<CUresult(Parameters...)> {
    const char* name = nullptr;
    /// For results that the caller handles, and for destructors.
    CUresult (*unchecked)(Parameters...) = nullptr;

    void operator()(Parameters... arguments) const { check(unchecked(arguments...), name); }
};

// Each symbol is spelled with the version that drivers have had since CUDA 12.0.
#define PIXWELD_DRIVER_FUNCTIONS(X)                                 \
    X(initialize, cuInit)                                           \
    X(version, cuDriverGetVersion)                                  \
    X(error_name, cuGetErrorName)                                   \
    X(error_string, cuGetErrorString)                               \
    X(device_count, cuDeviceGetCount)                               \
    X(device, cuDeviceGet)                                          \
    X(device_name, cuDeviceGetName)                                 \
    X(device_attribute, cuDeviceGetAttribute)                       \
    X(device_memory, cuDeviceTotalMem_v2)                           \
    X(retain_primary_context, cuDevicePrimaryCtxRetain)             \
    X(current_context, cuCtxGetCurrent)                             \
    X(wait_for_context, cuCtxSynchronize)                           \
    X(push_context, cuCtxPushCurrent_v2)                            \
    X(pop_context, cuCtxPopCurrent_v2)                              \
    X(pointer_attribute, cuPointerGetAttribute)                     \
    X(allocate, cuMemAlloc_v2)                                      \
    X(free, cuMemFree_v2)                                           \
    X(create_pool, cuMemPoolCreate)                                 \
    X(set_pool_attribute, cuMemPoolSetAttribute)                    \
    X(allocate_in_order, cuMemAllocFromPoolAsync)                   \
    X(free_in_order, cuMemFreeAsync)                                \
    X(allocate_pinned, cuMemHostAlloc)                              \
    X(free_pinned, cuMemFreeHost)                                   \
    X(upload, cuMemcpyHtoDAsync_v2)                                 \
    X(download, cuMemcpyDtoHAsync_v2)                               \
    X(copy_pitched, cuMemcpy2DAsync_v2)                             \
    X(create_stream, cuStreamCreate)                                \
    X(destroy_stream, cuStreamDestroy_v2)                           \
    X(wait_for_stream, cuStreamSynchronize)                         \
    X(hold_stream, cuStreamWaitEvent)                               \
    X(is_capturing, cuStreamIsCapturing)                            \
    X(create_event, cuEventCreate)                                  \
    X(destroy_event, cuEventDestroy_v2)                             \
    X(record_event, cuEventRecord)                                  \
    X(query_event, cuEventQuery)                                    \
    X(wait_for_event, cuEventSynchronize)                           \
    X(elapsed_time, cuEventElapsedTime)                             \
    X(load_module, cuModuleLoadData)                                \
    X(module_function, cuModuleGetFunction)                         \
    X(set_function_attribute, cuFuncSetAttribute)                   \
    X(resident_blocks, cuOccupancyMaxActiveBlocksPerMultiprocessor) \
    X(launch, cuLaunchKernelEx)

struct Driver {
// NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration.
#define PIXWELD_DECLARE(member, symbol) DriverFunction<decltype(symbol)> member;
    PIXWELD_DRIVER_FUNCTIONS(PIXWELD_DECLARE)
#undef PIXWELD_DECLARE
};

/// Loads and initialises the driver on first use. Throws a DeviceError that says why it could not.
const Driver& driver();

/// Whether this process is a fork of one that had loaded the driver, which cannot serve it.
bool is_forked();

/// Held while a timed call queues its work, and while memory or a stream is created. Creating either stalls
/// all other driver calls for milliseconds, and between two events such a stall would count as work.
std::recursive_mutex& submission_mutex();

inline CUdeviceptr device_pointer(const void* address) { return reinterpret_cast<CUdeviceptr>(address); }

/// Makes a context the thread's for a while, and leaves the host program's as it was.
class ContextScope {
public:
    explicit ContextScope(CUcontext context);
    ~ContextScope();
    ContextScope(const ContextScope&) = delete;
    ContextScope& operator=(const ContextScope&) = delete;

private:
    bool pushed_ = false;
};

/// It does not wait for the default stream.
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
