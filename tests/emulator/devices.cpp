// The emulated driver's error strings, GPUs and contexts.
#include <array>
#include <sstream>

#include "driver_state.hpp"

using emulator::driver_state;

namespace {

struct ContextStack {
    std::array<CUcontext, 16> contexts;
    std::size_t depth;
};

// LeakSanitizer crashes on the dynamic thread-local storage that a dlopened library would otherwise get.
__attribute__((tls_model("initial-exec"))) thread_local ContextStack context_stack{};

struct ErrorStrings {
    const char* name;
    const char* text;
};

ErrorStrings strings_for(CUresult error) {
    switch (error) {
        case CUDA_ERROR_OUT_OF_MEMORY: return {"CUDA_ERROR_OUT_OF_MEMORY", "out of memory"};
        case CUDA_ERROR_DEVICE_UNAVAILABLE: return {"CUDA_ERROR_DEVICE_UNAVAILABLE", "the GPU is busy"};
        case CUDA_ERROR_INVALID_VALUE: return {"CUDA_ERROR_INVALID_VALUE", "invalid argument"};
        case CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED:
            return {"CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED", "not permitted during a capture"};
        default: return {"CUDA_ERROR_UNKNOWN", "emulated failure"};
    }
}

int attribute_of(const CUctx_st& gpu, CUdevice_attribute attribute) {
    switch (attribute) {
        case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return gpu.compute_capability / 10;
        case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return gpu.compute_capability % 10;
        case CU_DEVICE_ATTRIBUTE_MAX_PITCH: return emulator::max_pitch;
        case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return 1;
        case CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED:
            return static_cast<int>(emulator::setting("PIXWELD_EMULATOR_POOLS", 1));
        case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: return gpu.max_shared_bytes();
        case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR:
            // From compute capability 8.0 on, CUDA reserves 1 KiB for each block.
            return gpu.max_shared_bytes() + (gpu.compute_capability >= 80 ? 1024 : 0);
        default: emulator::die("an unknown attribute of a GPU");
    }
}

/// Returns the GPU's primary context, and creates it if it does not exist.
CUcontext retain(CUctx_st& gpu) {
    if (gpu.id != 0) return &gpu;
    emulator::count(("contexts of GPU " + std::to_string(gpu.index)).c_str(), 1);
    gpu.id = ++driver_state().contexts_created;
    gpu.default_stream = emulator::make_stream(&gpu);
    return &gpu;
}

/// Resets a context. As in CUDA, its handle stays the same, and stays current on every thread where it was.
void reset(CUctx_st& gpu) {
    for (CUstream_st& stream : driver_state().streams) {
        if (stream.context_id == gpu.id) stream.finish();
    }
    emulator::free_all(&gpu);
    gpu.id = 0;
}

CUresult finish_unless_capturing() {
    for (CUgraph capture : driver_state().captures) capture->is_invalidated = true;
    if (!driver_state().captures.empty()) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    emulator::finish_context();
    return CUDA_SUCCESS;
}

}  // namespace

int CUctx_st::max_shared_bytes() const {
    if (compute_capability < 80) return 64 << 10;
    if (compute_capability == 80) return 163 << 10;
    return compute_capability == 90 || compute_capability == 100 ? 227 << 10 : 99 << 10;
}

emulator::DriverState& emulator::driver_state() {
    static auto* const instance = [] {
        auto* const made = new DriverState;
        const char* const chosen = std::getenv("PIXWELD_EMULATOR_GPUS");
        std::istringstream capabilities(chosen != nullptr ? chosen : "90");
        for (std::string capability; std::getline(capabilities, capability, ',');)
            made->gpus.push_back({static_cast<int>(made->gpus.size()), std::stoi(capability)});
        return made;
    }();
    return *instance;
}

CUcontext emulator::current_context() {
    return context_stack.depth > 0 ? context_stack.contexts.at(context_stack.depth - 1) : nullptr;
}

void emulator::check_owner(unsigned long long id, const char* handle) {
    if (id != current_context()->id)
        die(std::string(handle) + " is of another context, or from before a reset");
}

void emulator::finish_context() {
    for (CUstream_st& stream : driver_state().streams) {
        if (stream.context_id == current_context()->id) stream.finish();
    }
}

CUresult cuInit(unsigned /*flags*/) { ANYWHERE(); }
CUresult cuDriverGetVersion(int* version) { ANYWHERE(*version = emulator::driver_version()); }
CUresult cuGetErrorName(CUresult error, const char** name) { ANYWHERE(*name = strings_for(error).name); }
CUresult cuGetErrorString(CUresult error, const char** text) { ANYWHERE(*text = strings_for(error).text); }

CUresult cuDeviceGetCount(int* count) { ANYWHERE(*count = static_cast<int>(driver_state().gpus.size())); }
CUresult cuDeviceGet(CUdevice* device, int index) { ANYWHERE(*device = index); }
CUresult cuDeviceGetName(char* name, int size, CUdevice /*device*/) {
    ANYWHERE(std::strncpy(name, "emulated GPU", size));
}
CUresult cuDeviceTotalMem(std::size_t* size, CUdevice /*device*/) { ANYWHERE(*size = std::size_t{1} << 30); }
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
    ANYWHERE(*value = attribute_of(driver_state().gpus.at(device), attribute));
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
    ANYWHERE(*context = retain(driver_state().gpus.at(device)));
}
CUresult cuDevicePrimaryCtxReset(CUdevice device) { ANYWHERE(reset(driver_state().gpus.at(device))); }

CUresult cuCtxGetCurrent(CUcontext* context) { ANYWHERE(*context = emulator::current_context()); }
CUresult cuCtxGetDevice(CUdevice* device) { IN_CONTEXT(*device = emulator::current_context()->index); }
CUresult cuCtxGetId(CUcontext context, unsigned long long* id) {
    ANYWHERE(*id = context->id; return *id != 0 ? CUDA_SUCCESS : CUDA_ERROR_CONTEXT_IS_DESTROYED);
}
CUresult cuCtxPushCurrent(CUcontext context) {
    ANYWHERE(context_stack.contexts.at(context_stack.depth++) = context);
}
CUresult cuCtxPopCurrent(CUcontext* context) {
    ANYWHERE(*context = context_stack.contexts.at(--context_stack.depth));
}
CUresult cuCtxSynchronize() { IN_CONTEXT(return finish_unless_capturing()); }
