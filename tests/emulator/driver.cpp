// The CUDA driver's interface over host memory.
//
// Queued work runs as late as it may, when somebody waits for it, so that a missing wait or a buffer that
// is used again too soon gives wrong bytes. Calls that need a context fail without one.
// PIXWELD_EMULATOR_MEMORY limits the bytes of the GPU.
#include <cuda.h>
#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "calls.hpp"
#include "grid.hpp"

struct CUstream_st {
    std::deque<std::function<void()>> queued;
    long started = 0;
    long finished = 0;

    void add(std::function<void()> work) {
        queued.push_back(std::move(work));
        ++started;
    }

    void run_until(long count) {
        for (; finished < count; ++finished, queued.pop_front()) queued.front()();
    }
};

struct CUevent_st {
    CUstream stream = nullptr;
    long position = 0;
    std::shared_ptr<std::chrono::steady_clock::time_point> time;

    bool has_happened() const { return stream == nullptr || stream->finished >= position; }
};

namespace {

constexpr int max_shared_bytes = 227 << 10;
constexpr int max_pitch = 1 << 20;  // Far less than a real one, so that tests can exceed it.

struct Machine {
    std::mutex mutex;
    std::deque<CUstream_st> streams{1};  ///< The first is the default stream.
    std::map<const char*, std::size_t> device_blocks;
    std::map<const char*, std::size_t> pinned_blocks;
    std::map<CUfunction, unsigned> shared_limits;
};

Machine& machine() {
    static auto* const instance = new Machine;
    return *instance;
}

// LeakSanitizer crashes on the thread storage that a loaded library would otherwise get.
__attribute__((tls_model("initial-exec"))) thread_local int pushed_contexts = 0;

CUcontext the_context() { return reinterpret_cast<CUcontext>(&machine()); }
CUstream resolve(CUstream stream) { return stream != nullptr ? stream : &machine().streams.front(); }

bool holds(const std::map<const char*, std::size_t>& blocks, const void* address, std::size_t size) {
    const auto* first = static_cast<const char*>(address);
    auto block = blocks.upper_bound(first);
    return block != blocks.begin() && (--block, first + size <= block->first + block->second);
}

enum class Needs { nothing, context };

template <class Body>
CUresult call(const char* function, Needs needs, Body body) {
    if (emulator::is_doomed(function)) {
        if (const std::optional<int> code = emulator::requested_error()) return static_cast<CUresult>(*code);
        return std::strstr(function, "Alloc") != nullptr ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_ERROR_UNKNOWN;
    }
    if (needs == Needs::context && pushed_contexts == 0) return CUDA_ERROR_INVALID_CONTEXT;
    const std::lock_guard lock(machine().mutex);
    if constexpr (std::is_void_v<decltype(body())>) {
        body();
        return CUDA_SUCCESS;
    } else {
        return body();
    }
}

void* allocate(std::map<const char*, std::size_t>& blocks, std::size_t size) {
    void* block = nullptr;
    if (posix_memalign(&block, 256, size) != 0) emulator::die("out of memory");
    blocks[static_cast<char*>(std::memset(block, 0xcd, size))] = size;
    return block;
}

CUresult allocate_on_device(CUdeviceptr* block, std::size_t size) {
    if (const char* limit = std::getenv("PIXWELD_EMULATOR_MEMORY")) {
        std::size_t taken = size;
        for (const auto& [first, bytes] : machine().device_blocks) taken += bytes;
        if (taken > std::stoull(limit)) return CUDA_ERROR_OUT_OF_MEMORY;
    }
    *block = std::bit_cast<CUdeviceptr>(allocate(machine().device_blocks, size));
    return CUDA_SUCCESS;
}

struct ErrorWords {
    const char* name;
    const char* text;
};

ErrorWords words_for(CUresult error) {
    switch (error) {
        case CUDA_ERROR_OUT_OF_MEMORY: return {"CUDA_ERROR_OUT_OF_MEMORY", "out of memory"};
        case CUDA_ERROR_DEVICE_UNAVAILABLE: return {"CUDA_ERROR_DEVICE_UNAVAILABLE", "the GPU is busy"};
        default: return {"CUDA_ERROR_UNKNOWN", "emulated failure"};
    }
}

void release(std::map<const char*, std::size_t>& blocks, void* block) {
    for (CUstream_st& stream : machine().streams) stream.run_until(stream.started);
    if (blocks.erase(static_cast<char*>(block)) == 0) emulator::die("freeing what was not allocated");
    std::free(block);
}

template <class Byte>
struct Rows {
    Byte* first;
    std::size_t pitch;
};

/// As in CUDA, a copy waits unless its host side is pinned.
CUresult copy(Rows<char> target, Rows<const char> source, std::size_t width, std::size_t height,
              bool to_device, CUstream stream) {
    const auto lies_in = [&](const auto& blocks, bool is_target) {
        return is_target ? holds(blocks, target.first, target.pitch * (height - 1) + width)
                         : holds(blocks, source.first, source.pitch * (height - 1) + width);
    };
    if (!lies_in(machine().device_blocks, to_device)) return CUDA_ERROR_INVALID_VALUE;
    emulator::count(to_device ? "bytes uploaded" : "bytes downloaded", static_cast<long>(width * height));
    stream->add([=] {
        for (std::size_t y = 0; y < height; ++y)
            std::memcpy(target.first + y * target.pitch, source.first + y * source.pitch, width);
    });
    if (!lies_in(machine().pinned_blocks, !to_device)) stream->run_until(stream->started);
    return CUDA_SUCCESS;
}

}  // namespace

#define ANYWHERE(...) return call(__func__, Needs::nothing, [&] { __VA_ARGS__; })
#define IN_CONTEXT(...) return call(__func__, Needs::context, [&] { __VA_ARGS__; })

CUresult cuInit(unsigned /*flags*/) { ANYWHERE(); }
CUresult cuDriverGetVersion(int* version) { ANYWHERE(*version = 13000); }
CUresult cuDeviceGetCount(int* count) { ANYWHERE(*count = 1); }
CUresult cuDeviceGet(CUdevice* device, int index) { ANYWHERE(*device = index); }
CUresult cuDeviceGetName(char* name, int size, CUdevice /*device*/) {
    ANYWHERE(std::strncpy(name, "emulated GPU", size));
}
CUresult cuDeviceTotalMem(std::size_t* size, CUdevice /*device*/) { ANYWHERE(*size = std::size_t{1} << 30); }
CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice /*device*/) {
    ANYWHERE(*context = the_context());
}
CUresult cuCtxGetCurrent(CUcontext* context) {
    ANYWHERE(*context = pushed_contexts > 0 ? the_context() : nullptr);
}
CUresult cuCtxPushCurrent(CUcontext /*context*/) { ANYWHERE(++pushed_contexts); }
CUresult cuCtxPopCurrent(CUcontext* /*context*/) { IN_CONTEXT(--pushed_contexts); }

CUresult cuGetErrorName(CUresult error, const char** name) { ANYWHERE(*name = words_for(error).name); }

CUresult cuGetErrorString(CUresult error, const char** text) { ANYWHERE(*text = words_for(error).text); }

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice /*device*/) {
    static const std::map<CUdevice_attribute, int> known = {
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 9},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0},
        {CU_DEVICE_ATTRIBUTE_MAX_PITCH, max_pitch},
        {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 1},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, max_shared_bytes},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, max_shared_bytes + 1024}};
    ANYWHERE(*value = known.at(attribute));
}

CUresult cuPointerGetAttribute(void* index, CUpointer_attribute /*attribute*/, CUdeviceptr address) {
    *static_cast<int*>(index) = 0;
    ANYWHERE(return holds(machine().device_blocks, std::bit_cast<void*>(address), 1)
                        ? CUDA_SUCCESS
                        : CUDA_ERROR_INVALID_VALUE);
}

CUresult cuMemAlloc(CUdeviceptr* block, std::size_t size) {
    IN_CONTEXT(return allocate_on_device(block, size));
}

CUresult cuMemHostAlloc(void** block, std::size_t size, unsigned /*flags*/) {
    IN_CONTEXT(*block = allocate(machine().pinned_blocks, size));
}

CUresult cuMemFree(CUdeviceptr block) {
    IN_CONTEXT(release(machine().device_blocks, std::bit_cast<void*>(block)));
}
CUresult cuMemFreeHost(void* block) { IN_CONTEXT(release(machine().pinned_blocks, block)); }

CUresult cuMemPoolCreate(CUmemoryPool* pool, const CUmemPoolProps* /*properties*/) {
    IN_CONTEXT(*pool = reinterpret_cast<CUmemoryPool>(&machine()));
}
CUresult cuMemPoolSetAttribute(CUmemoryPool /*pool*/, CUmemPool_attribute /*attribute*/, void* /*value*/) {
    IN_CONTEXT();
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr* block, std::size_t size, CUmemoryPool /*pool*/,
                                 CUstream /*stream*/) {
    IN_CONTEXT(return allocate_on_device(block, size));
}

CUresult cuMemFreeAsync(CUdeviceptr block, CUstream stream) {
    IN_CONTEXT(resolve(stream)->add([address = std::bit_cast<char*>(block)] {
        machine().device_blocks.erase(address);
        std::free(address);
    }));
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr target, const void* source, std::size_t size, CUstream stream) {
    IN_CONTEXT(return copy({std::bit_cast<char*>(target), 0}, {static_cast<const char*>(source), 0}, size, 1,
                           true, resolve(stream)));
}

CUresult cuMemcpyDtoHAsync(void* target, CUdeviceptr source, std::size_t size, CUstream stream) {
    IN_CONTEXT(return copy({static_cast<char*>(target), 0}, {std::bit_cast<const char*>(source), 0}, size, 1,
                           false, resolve(stream)));
}

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D* request, CUstream stream) {
    return call(__func__, Needs::context, [&, &r = *request] {
        const bool up = r.dstMemoryType == CU_MEMORYTYPE_DEVICE;
        if (r.srcMemoryType != (up ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE) ||
            std::min(r.srcPitch, r.dstPitch) < r.WidthInBytes ||
            std::max(r.srcPitch, r.dstPitch) > max_pitch) {
            return CUDA_ERROR_INVALID_VALUE;
        }
        return copy(
            {static_cast<char*>(up ? std::bit_cast<void*>(r.dstDevice) : r.dstHost), r.dstPitch},
            {static_cast<const char*>(up ? r.srcHost : std::bit_cast<void*>(r.srcDevice)), r.srcPitch},
            r.WidthInBytes, r.Height, up, resolve(stream));
    });
}

CUresult cuStreamCreate(CUstream* stream, unsigned /*flags*/) {
    IN_CONTEXT(*stream = &machine().streams.emplace_back());
}
CUresult cuStreamDestroy(CUstream stream) { IN_CONTEXT(stream->run_until(stream->started)); }
CUresult cuStreamSynchronize(CUstream stream) {
    IN_CONTEXT(resolve(stream)->run_until(resolve(stream)->started));
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned /*flags*/) {
    IN_CONTEXT(resolve(stream)->add(
        [other = resolve(event->stream), position = event->position] { other->run_until(position); }));
}

CUresult cuCtxSynchronize() {
    IN_CONTEXT(for (CUstream_st& stream : machine().streams) stream.run_until(stream.started));
}

CUresult cuStreamIsCapturing(CUstream /*stream*/, CUstreamCaptureStatus* status) {
    IN_CONTEXT(*status = CU_STREAM_CAPTURE_STATUS_NONE);
}

CUresult cuEventCreate(CUevent* event, unsigned /*flags*/) { IN_CONTEXT(*event = new CUevent_st); }
CUresult cuEventDestroy(CUevent event) { IN_CONTEXT(delete event); }
CUresult cuEventQuery(CUevent event) {
    IN_CONTEXT(return event->has_happened() ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY);
}
CUresult cuEventSynchronize(CUevent event) { IN_CONTEXT(resolve(event->stream)->run_until(event->position)); }

CUresult cuEventRecord(CUevent event, CUstream stream) {
    return call(__func__, Needs::context, [&] {
        event->stream = resolve(stream);
        event->time = std::make_shared<std::chrono::steady_clock::time_point>();
        event->stream->add([time = event->time] { *time = std::chrono::steady_clock::now(); });
        event->position = event->stream->started;
    });
}

#undef cuEventElapsedTime
// NOLINTNEXTLINE(readability-identifier-naming): the older name, which the header has replaced.
extern "C" CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
    return call(__func__, Needs::context, [&] {
        if (!start->has_happened() || !end->has_happened()) return CUDA_ERROR_NOT_READY;
        *milliseconds = std::chrono::duration<float, std::milli>(*end->time - *start->time).count();
        return CUDA_SUCCESS;
    });
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
    return call(__func__, Needs::context, [&] {
        std::uint64_t size = 0;
        std::memcpy(&size, image, sizeof size);
        // Left open, since the loader would take another file of the same name for this one.
        const int file = memfd_create("kernel", MFD_CLOEXEC);
        if (write(file, static_cast<const char*>(image) + sizeof size, size) < 0)
            return CUDA_ERROR_OPERATING_SYSTEM;
        *module = static_cast<CUmodule>(dlopen(("/proc/self/fd/" + std::to_string(file)).c_str(), RTLD_NOW));
        return *module != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_IMAGE;
    });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* /*name*/) {
    IN_CONTEXT(*function = static_cast<CUfunction>(dlsym(module, "pixweld_emulated_kernel")));
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute /*most shared memory*/, int bytes) {
    IN_CONTEXT(machine().shared_limits[function] = std::min(bytes, max_shared_bytes));
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction /*function*/, int /*threads*/,
                                                     std::size_t /*shared*/) {
    IN_CONTEXT(*blocks = 2);
}

CUresult cuLaunchKernelEx(const CUlaunchConfig* shape, CUfunction function, void** parameters,
                          void** /*extra*/) {
    return call(__func__, Needs::context, [&] {
        const auto& kernel = *reinterpret_cast<const EmulatedKernel*>(function);
        if (shape->gridDimX == 0 || shape->blockDimX > static_cast<unsigned>(kernel.max_threads) ||
            shape->sharedMemBytes > std::max(48U << 10, machine().shared_limits[function]) ||
            kernel.argument_size > 32764) {
            return CUDA_ERROR_INVALID_VALUE;
        }
        const auto* first = static_cast<const char*>(parameters[0]);
        resolve(shape->hStream)
            ->add([&kernel, launch = *shape, arguments = std::vector(first, first + kernel.argument_size)] {
                emulator::run_grid(kernel, arguments.data(), launch.gridDimX, launch.blockDimX,
                                   launch.sharedMemBytes);
            });
        return CUDA_SUCCESS;
    });
}
