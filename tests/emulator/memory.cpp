// The emulated driver's allocations and copies. The tallies "device bytes" and "pinned bytes" hold the sizes
// that are currently allocated.
#include <algorithm>
#include <bit>
#include <climits>

#include "driver_state.hpp"

using emulator::Allocations;
using emulator::driver_state;
using emulator::resolve;

namespace {

/// The allocation that contains all `size` bytes at `address`, or null.
const emulator::Allocation* allocation_holding(const Allocations& allocations, const void* address,
                                               std::size_t size) {
    const auto* first = static_cast<const char*>(address);
    auto allocation = allocations.upper_bound(first);
    if (allocation == allocations.begin()) return nullptr;
    --allocation;
    return first + size <= allocation->first + allocation->second.size ? &allocation->second : nullptr;
}

long tally_bytes(const Allocations& allocations, long more) {
    return emulator::count(
        &allocations == &driver_state().device_allocations ? "device bytes" : "pinned bytes", more);
}

void* allocate(Allocations& allocations, std::size_t size) {
    void* allocation = nullptr;
    if (posix_memalign(&allocation, 256, size) != 0) emulator::die("out of memory");
    // New memory holds a pattern, so that code which expects zeros gives wrong bytes.
    allocations[static_cast<char*>(std::memset(allocation, 0xcd, size))] = {size,
                                                                            emulator::current_context()};
    tally_bytes(allocations, static_cast<long>(size));
    return allocation;
}

void free_allocation(Allocations& allocations, const void* address) {
    const auto allocation = allocations.find(static_cast<const char*>(address));
    if (allocation == allocations.end()) emulator::die("freeing what was not allocated");
    tally_bytes(allocations, -static_cast<long>(allocation->second.size));
    std::free(const_cast<char*>(allocation->first));
    allocations.erase(allocation);
}

CUresult allocate_on_device(CUdeviceptr* allocation, std::size_t size) {
    if (tally_bytes(driver_state().device_allocations, 0) + static_cast<long>(size) >
        emulator::setting("PIXWELD_EMULATOR_MEMORY", LONG_MAX)) {
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    *allocation = std::bit_cast<CUdeviceptr>(allocate(driver_state().device_allocations, size));
    return CUDA_SUCCESS;
}

/// A stream-ordered allocation. If the stream is being captured, the graph owns the memory.
CUresult allocate_in_order(CUdeviceptr* allocation, std::size_t size, CUstream stream) {
    if (stream->capture == nullptr && emulator::breaks_a_capture())
        return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    const CUresult result = allocate_on_device(allocation, size);
    if (result == CUDA_SUCCESS && stream->capture != nullptr) {
        stream->capture->owned.emplace_back(std::bit_cast<void*>(*allocation), [](void* address) {
            free_allocation(driver_state().device_allocations, address);
        });
    }
    return result;
}

template <class Byte>
struct Rows {
    Byte* first;
    std::size_t pitch;
};

/// Queues a copy. As in CUDA, it is synchronous unless its host memory is pinned.
CUresult copy(Rows<char> target, Rows<const char> source, std::size_t width, std::size_t height,
              bool to_device, CUstream stream) {
    const auto lies_in = [&](const Allocations& allocations, bool is_target) {
        return (is_target ? allocation_holding(allocations, target.first, target.pitch * (height - 1) + width)
                          : allocation_holding(allocations, source.first,
                                               source.pitch * (height - 1) + width)) != nullptr;
    };
    if (!lies_in(driver_state().device_allocations, to_device)) return CUDA_ERROR_INVALID_VALUE;
    emulator::count(to_device ? "bytes uploaded" : "bytes downloaded", static_cast<long>(width * height));
    stream->add([=] {
        for (std::size_t y = 0; y < height; ++y)
            std::memcpy(target.first + y * target.pitch, source.first + y * source.pitch, width);
    });
    if (!lies_in(driver_state().pinned_allocations, !to_device)) {
        emulator::count("synchronous copies", 1);
        stream->finish();
    }
    return CUDA_SUCCESS;
}

CUresult copy_pitched(const CUDA_MEMCPY2D& request, CUstream stream) {
    const bool to_device = request.dstMemoryType == CU_MEMORYTYPE_DEVICE;
    if (request.srcMemoryType != (to_device ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE) ||
        std::min(request.srcPitch, request.dstPitch) < request.WidthInBytes ||
        std::max(request.srcPitch, request.dstPitch) > emulator::max_pitch) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    return copy(
        {static_cast<char*>(to_device ? std::bit_cast<void*>(request.dstDevice) : request.dstHost),
         request.dstPitch},
        {static_cast<const char*>(to_device ? request.srcHost : std::bit_cast<void*>(request.srcDevice)),
         request.srcPitch},
        request.WidthInBytes, request.Height, to_device, stream);
}

CUresult find_gpu(int* index, const void* address) {
    const emulator::Allocation* allocation =
        allocation_holding(driver_state().device_allocations, address, 1);
    if (allocation == nullptr) return CUDA_ERROR_INVALID_VALUE;
    *index = allocation->context->index;
    return CUDA_SUCCESS;
}

}  // namespace

void emulator::free_all(CUcontext context) {
    for (Allocations* allocations :
         {&driver_state().device_allocations, &driver_state().pinned_allocations}) {
        for (const auto& [address, allocation] : Allocations(*allocations)) {
            if (allocation.context == context) free_allocation(*allocations, address);
        }
    }
}

CUresult cuPointerGetAttribute(void* index, CUpointer_attribute /*attribute*/, CUdeviceptr address) {
    ANYWHERE(return find_gpu(static_cast<int*>(index), std::bit_cast<void*>(address)));
}

CUresult cuMemAlloc(CUdeviceptr* allocation, std::size_t size) {
    UNLESS_CAPTURING(return allocate_on_device(allocation, size));
}
CUresult cuMemHostAlloc(void** allocation, std::size_t size, unsigned /*flags*/) {
    UNLESS_CAPTURING(*allocation = allocate(driver_state().pinned_allocations, size));
}
CUresult cuMemFree(CUdeviceptr allocation) {
    UNLESS_CAPTURING(emulator::finish_context();
                     free_allocation(driver_state().device_allocations, std::bit_cast<void*>(allocation)));
}
CUresult cuMemFreeHost(void* allocation) {
    UNLESS_CAPTURING(emulator::finish_context();
                     free_allocation(driver_state().pinned_allocations, allocation));
}

CUresult cuMemPoolCreate(CUmemoryPool* pool, const CUmemPoolProps* /*properties*/) {
    UNLESS_CAPTURING(*pool = reinterpret_cast<CUmemoryPool>(&driver_state());
                     return emulator::setting("PIXWELD_EMULATOR_POOLS", 1) != 0 ? CUDA_SUCCESS
                                                                                : CUDA_ERROR_NOT_SUPPORTED);
}
CUresult cuMemPoolDestroy(CUmemoryPool /*pool*/) { ANYWHERE(); }
CUresult cuMemPoolTrimTo(CUmemoryPool /*pool*/, std::size_t /*kept*/) { UNLESS_CAPTURING(); }
CUresult cuMemPoolSetAttribute(CUmemoryPool /*pool*/, CUmemPool_attribute /*attribute*/, void* /*value*/) {
    UNLESS_CAPTURING();
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr* allocation, std::size_t size, CUmemoryPool /*pool*/,
                                 CUstream stream) {
    IN_CONTEXT(return allocate_in_order(allocation, size, resolve(stream)));
}

CUresult cuMemFreeAsync(CUdeviceptr allocation, CUstream stream) {
    IN_CONTEXT(if (resolve(stream)->capture == nullptr) resolve(stream)->add([allocation] {
        free_allocation(driver_state().device_allocations, std::bit_cast<void*>(allocation));
    }));
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr target, const void* source, std::size_t size, CUstream stream) {
    IN_CONTEXT(return copy({std::bit_cast<char*>(target), 0}, {static_cast<const char*>(source), 0}, size, 1,
                           /*to_device=*/true, resolve(stream)));
}

CUresult cuMemcpyDtoHAsync(void* target, CUdeviceptr source, std::size_t size, CUstream stream) {
    IN_CONTEXT(return copy({static_cast<char*>(target), 0}, {std::bit_cast<const char*>(source), 0}, size, 1,
                           /*to_device=*/false, resolve(stream)));
}

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D* request, CUstream stream) {
    IN_CONTEXT(return copy_pitched(*request, resolve(stream)));
}
