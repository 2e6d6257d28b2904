#include "gpu/driver/driver.hpp"

#include <fmt/format.h>

#include <atomic>

#include "core/fork_safety.hpp"
#include "gpu/backend.hpp"
#include "pixweld/error.hpp"
#include "platform/cuda_libraries.hpp"
#include "platform/system.hpp"

namespace pixweld::cuda {
namespace {

constexpr int oldest_driver = 12000;  ///< CUDA 12.0, as Driver::version numbers it.

std::atomic<const Driver*> loaded_driver = nullptr;
/// The fork depth of the process that has loaded the driver or is loading it, or -1.
std::atomic<int> driver_owner = -1;

std::string describe(const Driver& functions, CUresult result) {
    const char* name = nullptr;
    const char* text = nullptr;
    if (functions.error_name.unchecked(result, &name) != CUDA_SUCCESS ||
        functions.error_string.unchecked(result, &text) != CUDA_SUCCESS) {
        return fmt::format("CUDA error {}", static_cast<int>(result));
    }
    return fmt::format("{} ({})", text, name);
}

template <class Signature>
void bind(DriverFunction<Signature>& function, const platform::Library& library, const char* name,
          bool relaxes_capture) {
    function = {name, reinterpret_cast<Signature*>(library.symbol(name)), relaxes_capture};
    if (function.address == nullptr) {
        throw DeviceError(
            fmt::format("no usable GPU: the NVIDIA driver has no {}; it must support CUDA 12", name));
    }
}

Driver load_driver() {
    const platform::Library library(platform::cuda_driver_names());
    if (!library) {
        throw DeviceError(
            fmt::format("no usable GPU: the NVIDIA driver is not installed ({})", library.error()));
    }
    Driver functions;
#define PIXWELD_BIND_SAFE(member, symbol) bind(functions.member, library, #symbol, /*relaxes_capture=*/false);
#define PIXWELD_BIND_UNSAFE(member, symbol) \
    bind(functions.member, library, #symbol, /*relaxes_capture=*/true);
    PIXWELD_CAPTURE_SAFE_FUNCTIONS(PIXWELD_BIND_SAFE)
    PIXWELD_CAPTURE_UNSAFE_FUNCTIONS(PIXWELD_BIND_UNSAFE)
#undef PIXWELD_BIND_SAFE
#undef PIXWELD_BIND_UNSAFE
    CUresult result = functions.initialize.unchecked(0);
    if (result == CUDA_SUCCESS) result = functions.driver_version.unchecked(&functions.version);
    if (result != CUDA_SUCCESS) {
        throw DeviceError(
            fmt::format("no usable GPU: the NVIDIA driver says: {}", describe(functions, result)));
    }
    if (functions.version < oldest_driver) {
        throw DeviceError(
            fmt::format("no usable GPU: the NVIDIA driver is for CUDA {}.{}; it must support CUDA 12",
                        functions.version / 1000, functions.version % 1000 / 10));
    }
    return functions;
}

/// A driver function, if pixweld or the host program has already loaded the driver, and otherwise null.
/// Loading it is slow, and a process that has not done so has no current GPU.
template <class Signature>
Signature* function_if_loaded(DriverFunction<Signature> Driver::*function, const char* name) {
    if (const Driver* loaded = loaded_driver) return (loaded->*function).address;
    return reinterpret_cast<Signature*>(platform::symbol_of_loaded_driver(name));
}

}  // namespace

const Driver& driver() {
    if (const Driver* known = loaded_driver) return *known;
    static constinit PerProcess<std::mutex> loading;
    const std::lock_guard lock(loading.get());
    if (const Driver* known = loaded_driver) return *known;
    driver_owner = fork_depth();
    try {
        return *(loaded_driver = new Driver(load_driver()));
    } catch (const DeviceError&) {
        driver_owner = -1;
        throw;
    }
}

int current_gpu() {
    if (is_forked()) return -1;
    auto* const ask_context = function_if_loaded(&Driver::current_context, "cuCtxGetCurrent");
    // compute-sanitizer reports an error if the device is queried without a context.
    CUcontext context = nullptr;
    if (ask_context == nullptr || ask_context(&context) != CUDA_SUCCESS || context == nullptr) return -1;
    auto* const ask_device = function_if_loaded(&Driver::current_device, "cuCtxGetDevice");
    CUdevice device = 0;
    return ask_device(&device) == CUDA_SUCCESS ? device : -1;
}

bool is_forked() {
    const int owner = driver_owner;
    return owner >= 0 && owner != fork_depth();
}

void check(CUresult result, const char* call) {
    if (result == CUDA_SUCCESS) return;
    const std::string message = fmt::format("{} failed: {}", call, describe(driver(), result));
    if (result == CUDA_ERROR_OUT_OF_MEMORY) throw OutOfDeviceMemory(message);
    throw DeviceError(message);
}

std::recursive_mutex& submission_mutex() {
    static std::recursive_mutex mutex;
    return mutex;
}

RelaxedCapture::RelaxedCapture()
    : exchanged_(driver().exchange_capture_mode.unchecked(&mode_) == CUDA_SUCCESS) {}

RelaxedCapture::~RelaxedCapture() {
    if (exchanged_) driver().exchange_capture_mode.unchecked(&mode_);
}

int device_attribute(int gpu, CUdevice_attribute attribute) {
    CUdevice device = 0;
    int value = 0;
    driver().device(&device, gpu);
    driver().device_attribute(&value, attribute, device);
    return value;
}

// Any failure other than a destroyed context is left for the next call that needs the context to report.
bool Context::was_reset() const {
    unsigned long long id = id_;
    const CUresult result = driver().context_id.unchecked(handle_, &id);
    return result == CUDA_SUCCESS
               ? id != id_
               : result == CUDA_ERROR_CONTEXT_IS_DESTROYED || result == CUDA_ERROR_INVALID_CONTEXT;
}

ContextScope::ContextScope(CUcontext context) {
    CUcontext current = nullptr;
    driver().current_context(&current);
    if (current == context) return;
    driver().push_context(context);
    pushed_ = true;
}

ContextScope::~ContextScope() {
    CUcontext popped = nullptr;
    if (pushed_) driver().pop_context.unchecked(&popped);
}

Stream::Stream() {
    const std::lock_guard stalling(submission_mutex());
    driver().create_stream(&stream_, CU_STREAM_NON_BLOCKING);
}

bool Event::has_happened() const {
    const CUresult result = driver().query_event.unchecked(event_);
    if (result != CUDA_ERROR_NOT_READY) check(result, driver().query_event.name);
    return result == CUDA_SUCCESS;
}

double Event::milliseconds_since(const Event& start) const {
    float milliseconds = 0;
    driver().elapsed_time(&milliseconds, start.event_, event_);
    return milliseconds;
}

}  // namespace pixweld::cuda
