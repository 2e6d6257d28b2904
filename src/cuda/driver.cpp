#include "cuda/driver.hpp"

#include <fmt/format.h>

#include "cuda/backend.hpp"
#include "pixweld/error.hpp"
#include "platform/system.hpp"

namespace pixweld::cuda {
namespace {

bool driver_is_parents = false;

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
void bind(DriverFunction<Signature>& function, const platform::Library& library, const char* name) {
    function = {name, reinterpret_cast<Signature*>(library.symbol(name))};
    if (function.unchecked == nullptr) {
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
#define PIXWELD_BIND(member, symbol) bind(functions.member, library, #symbol);
    PIXWELD_DRIVER_FUNCTIONS(PIXWELD_BIND)
#undef PIXWELD_BIND
    if (const CUresult result = functions.initialize.unchecked(0); result != CUDA_SUCCESS) {
        throw DeviceError(
            fmt::format("no usable GPU: the NVIDIA driver says: {}", describe(functions, result)));
    }
    platform::on_fork([] { driver_is_parents = true; });
    return functions;
}

}  // namespace

const Driver& driver() {
    static const Driver functions = load_driver();
    return functions;
}

bool is_forked() { return driver_is_parents; }

void check(CUresult result, const char* call) {
    if (result == CUDA_SUCCESS) return;
    const std::string message = fmt::format("{} failed: {}", call, describe(driver(), result));
    if (result == CUDA_ERROR_OUT_OF_MEMORY) throw OutOfMemory(message);
    throw DeviceError(message);
}

std::recursive_mutex& submission_mutex() {
    static std::recursive_mutex mutex;
    return mutex;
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
