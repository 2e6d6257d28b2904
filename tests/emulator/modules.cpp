// The emulated driver's modules and launches, with CUDA's rules for which code a GPU and a driver accept.
#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>

#include "driver_state.hpp"
#include "grid.hpp"

using emulator::current_context;
using emulator::driver_state;
using emulator::driver_version;

namespace {

/// In a dry run, the driver accepts any code, runs none of it, and prints the geometry of each launch.
bool is_dry_run() { return emulator::setting("PIXWELD_EMULATOR_DRY_RUN", 0) != 0; }

CUresult print_launch(const CUlaunchConfig& config) {
    std::printf("launch of %u blocks, %u threads, %u bytes of shared memory\n", config.gridDimX,
                config.blockDimX, config.sharedMemBytes);
    return CUDA_SUCCESS;
}

/// PTX needs a driver as new as its compiler, and a cubin one of at least the same major version. Neither
/// runs on an older GPU, and a cubin only within its major compute capability.
CUresult check_code(const emulator::CodeHeader& code) {
    const int gpu = current_context()->compute_capability;
    if (code.is_ptx != 0 && code.compiler > driver_version()) return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
    if (code.compiler / 1000 > driver_version() / 1000) return CUDA_ERROR_INVALID_IMAGE;
    if (code.architecture > gpu || (code.is_ptx == 0 && code.architecture / 10 != gpu / 10))
        return CUDA_ERROR_NO_BINARY_FOR_GPU;
    return CUDA_SUCCESS;
}

CUresult load_module(CUmodule* module, const void* image) {
    if (is_dry_run()) {
        *module = static_cast<CUmodule>(dlopen(nullptr, RTLD_NOW));
        driver_state().modules[*module] = {current_context()->id, current_context()->compute_capability};
        return CUDA_SUCCESS;
    }
    emulator::CodeHeader header{};
    std::memcpy(&header, image, sizeof header);
    if (const CUresult result = check_code(header); result != CUDA_SUCCESS) return result;
    // The file stays open. If its descriptor were reused, dlopen would take the next module, which would have
    // the same path, for this one.
    const int file = memfd_create("kernel", MFD_CLOEXEC);
    if (write(file, static_cast<const char*>(image) + sizeof header, header.size) < 0)
        return CUDA_ERROR_OPERATING_SYSTEM;
    *module = static_cast<CUmodule>(dlopen(("/proc/self/fd/" + std::to_string(file)).c_str(), RTLD_NOW));
    if (*module == nullptr) return CUDA_ERROR_INVALID_IMAGE;
    driver_state().modules[*module] = {current_context()->id, header.architecture};
    return CUDA_SUCCESS;
}

emulator::LoadedKernel& loaded(CUfunction function) {
    emulator::LoadedKernel& kernel = driver_state().functions.at(function);
    emulator::check_owner(kernel.context_id, "a kernel");
    return kernel;
}

CUresult allow_shared_memory(CUfunction function, int bytes) {
    if (bytes > current_context()->max_shared_bytes()) return CUDA_ERROR_INVALID_VALUE;
    loaded(function).shared_limit = bytes;
    return CUDA_SUCCESS;
}

CUresult launch(const CUlaunchConfig& config, CUfunction function, const void* parameters) {
    const auto& kernel = *reinterpret_cast<const EmulatedKernel*>(function);
    CUstream stream = emulator::resolve(config.hStream);
    // CUDA 12.1 raised the limit on a kernel's parameters from 4,096 bytes.
    if (config.gridDimX == 0 || config.blockDimX > static_cast<unsigned>(kernel.max_threads) ||
        config.sharedMemBytes > loaded(function).shared_limit ||
        kernel.argument_size > (driver_version() >= 12010 ? 32764U : 4096U)) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    // The only launch attribute that pixweld uses lets a kernel start before the previous one ends. Only code
    // for compute capability 9.0 or later then waits for its input.
    if (config.numAttrs > 0 && loaded(function).architecture < 90) emulator::die("a kernel starts too early");
    if (config.numAttrs > 0 && stream->capture != nullptr && driver_version() < 12030)
        return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    const auto* first = static_cast<const char*>(parameters);
    stream->add([&kernel, config, arguments = std::vector(first, first + kernel.argument_size)] {
        emulator::run_grid(kernel, arguments.data(), config.gridDimX, config.blockDimX,
                           config.sharedMemBytes);
    });
    return CUDA_SUCCESS;
}

}  // namespace

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
    UNLESS_CAPTURING(return load_module(module, image));
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* /*name*/) {
    UNLESS_CAPTURING(*function = static_cast<CUfunction>(
                         is_dry_run() ? module : dlsym(module, "pixweld_emulated_kernel"));
                     driver_state().functions[*function] = driver_state().modules.at(module));
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute /*most shared memory*/, int bytes) {
    IN_CONTEXT(return allow_shared_memory(function, bytes));
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction function, int /*threads*/,
                                                     std::size_t shared) {
    IN_CONTEXT(*blocks = shared <= loaded(function).shared_limit ? 2 : 0);
}

CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void** parameters,
                          void** /*extra*/) {
    IN_CONTEXT(return is_dry_run() ? print_launch(*config) : launch(*config, function, parameters[0]));
}
