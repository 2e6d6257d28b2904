// A shim that makes a real GPU report the limits of a smaller one, and an older driver. It is loaded in place
// of both the driver and NVRTC, and is linked with the real ones, which serve every call that it does not
// define.
//
//   PIXWELD_SHIM_GPU      75 for a T4, 86 for an RTX 3060 or 120 for an RTX 5070
//   PIXWELD_SHIM_DRIVER   the driver's version, such as 12000
//   PIXWELD_SHIM_POOLS    0 for a driver without memory pools
//
// A request for a cubin gets PTX of that architecture instead, which the driver compiles for the real GPU.
#include <cuda.h>
#include <dlfcn.h>
#include <nvrtc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <span>
#include <string>
#include <vector>

/// The real driver's or NVRTC's function of that name.
#define REAL(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

namespace {

struct Model {
    int compute_capability;
    int multiprocessors;
    int shared_per_block;
    int shared_per_multiprocessor;
    int threads_per_multiprocessor;
};

constexpr std::array models = {Model{75, 40, 64 << 10, 64 << 10, 1024},
                               Model{86, 28, 99 << 10, 100 << 10, 1536},
                               Model{120, 48, 99 << 10, 100 << 10, 1536}};

int setting(const char* variable, int fallback) {
    const char* value = std::getenv(variable);
    return value != nullptr ? std::stoi(value) : fallback;
}

const Model& model() {
    const auto found = std::ranges::find(models, setting("PIXWELD_SHIM_GPU", 75), &Model::compute_capability);
    return models.at(found - models.begin());
}

bool has_pools() { return setting("PIXWELD_SHIM_POOLS", 1) != 0; }

}  // namespace

CUresult cuDriverGetVersion(int* version) {
    const CUresult result = REAL(cuDriverGetVersion)(version);
    *version = setting("PIXWELD_SHIM_DRIVER", *version);
    return result;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
    const CUresult result = REAL(cuDeviceGetAttribute)(value, attribute, device);
    switch (attribute) {
        case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: *value = model().compute_capability / 10; break;
        case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: *value = model().compute_capability % 10; break;
        case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: *value = model().multiprocessors; break;
        case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: *value = model().shared_per_block; break;
        case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR:
            *value = model().shared_per_multiprocessor;
            break;
        case CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED: *value = has_pools() ? *value : 0; break;
        default: break;
    }
    return result;
}

CUresult cuMemPoolCreate(CUmemoryPool* pool, const CUmemPoolProps* properties) {
    return has_pools() ? REAL(cuMemPoolCreate)(pool, properties) : CUDA_ERROR_NOT_SUPPORTED;
}

/// Enforces the smaller GPU's limit of shared memory. The real driver then refuses any launch that needs
/// more.
CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
    if (attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES && value > model().shared_per_block)
        return CUDA_ERROR_INVALID_VALUE;
    return REAL(cuFuncSetAttribute)(function, attribute, value);
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction function, int threads,
                                                     std::size_t shared) {
    const CUresult result =
        REAL(cuOccupancyMaxActiveBlocksPerMultiprocessor)(blocks, function, threads, shared);
    *blocks = std::min({*blocks, model().threads_per_multiprocessor / threads,
                        model().shared_per_multiprocessor / std::max(static_cast<int>(shared), 1)});
    return result;
}

/// No launch attribute that pixweld uses exists before compute capability 9.0.
CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void** parameters,
                          void** extra) {
    if (config->numAttrs > 0 && model().compute_capability < 90) return CUDA_ERROR_INVALID_VALUE;
    return REAL(cuLaunchKernelEx)(config, function, parameters, extra);
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char* const* options) {
    std::vector<std::string> changed;
    for (std::string option : std::span(options, static_cast<std::size_t>(count))) {
        if (const std::size_t at = option.find("=sm_"); at != std::string::npos)
            option.replace(at, 4, "=compute_");
        if (!option.starts_with("--ptxas-options")) changed.push_back(option);
    }
    std::vector<const char*> arguments(changed.size());
    std::ranges::transform(changed, arguments.begin(),
                           [](const std::string& option) { return option.c_str(); });
    return REAL(nvrtcCompileProgram)(program, static_cast<int>(arguments.size()), arguments.data());
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, std::size_t* size) {
    return nvrtcGetPTXSize(program, size);
}
nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char* cubin) { return nvrtcGetPTX(program, cubin); }
