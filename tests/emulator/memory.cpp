// The driver's allocations and copies. The tallies "device bytes" and "pinned bytes" have what is allocated.
#include <algorithm>
#include <bit>
#include <climits>

#include "machine.hpp"

using emulator::Blocks;
using emulator::machine;
using emulator::resolve;

namespace {

const emulator::Block* block_holding(const Blocks& blocks, const void* address, std::size_t size) {
    const auto* first = static_cast<const char*>(address);
    auto block = blocks.upper_bound(first);
    if (block == blocks.begin()) return nullptr;
    --block;
    return first + size <= block->first + block->second.size ? &block->second : nullptr;
}

long tally_bytes(const Blocks& blocks, long more) {
    return emulator::count(&blocks == &machine().device_blocks ? "device bytes" : "pinned bytes", more);
}

void* allocate(Blocks& blocks, std::size_t size) {
    void* block = nullptr;
    if (posix_memalign(&block, 256, size) != 0) emulator::die("out of memory");
    blocks[static_cast<char*>(std::memset(block, 0xcd, size))] = {size, emulator::current_context()};
    tally_bytes(blocks, static_cast<long>(size));
    return block;
}

void free_block(Blocks& blocks, const void* address) {
    const auto block = blocks.find(static_cast<const char*>(address));
    if (block == blocks.end()) emulator::die("freeing what was not allocated");
    tally_bytes(blocks, -static_cast<long>(block->second.size));
    std::free(const_cast<char*>(block->first));
    blocks.erase(block);
}

CUresult allocate_on_device(CUdeviceptr* block, std::size_t size) {
    if (tally_bytes(machine().device_blocks, 0) + static_cast<long>(size) >
        emulator::setting("PIXWELD_EMULATOR_MEMORY", LONG_MAX)) {
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    *block = std::bit_cast<CUdeviceptr>(allocate(machine().device_blocks, size));
    return CUDA_SUCCESS;
}

/// A captured allocation belongs to the graph.
CUresult allocate_in_order(CUdeviceptr* block, std::size_t size, CUstream stream) {
    if (stream->capture == nullptr && emulator::breaks_a_capture())
        return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    const CUresult result = allocate_on_device(block, size);
    if (result == CUDA_SUCCESS && stream->capture != nullptr) {
        stream->capture->owned.emplace_back(std::bit_cast<void*>(*block), [](void* address) {
            free_block(machine().device_blocks, address);
        });
    }
    return result;
}

template <class Byte>
struct Rows {
    Byte* first;
    std::size_t pitch;
};

/// As in CUDA, a copy waits unless its host side is pinned.
CUresult copy(Rows<char> target, Rows<const char> source, std::size_t width, std::size_t height,
              bool to_device, CUstream stream) {
    const auto lies_in = [&](const Blocks& blocks, bool is_target) {
        return (is_target
                    ? block_holding(blocks, target.first, target.pitch * (height - 1) + width)
                    : block_holding(blocks, source.first, source.pitch * (height - 1) + width)) != nullptr;
    };
    if (!lies_in(machine().device_blocks, to_device)) return CUDA_ERROR_INVALID_VALUE;
    emulator::count(to_device ? "bytes uploaded" : "bytes downloaded", static_cast<long>(width * height));
    stream->add([=] {
        for (std::size_t y = 0; y < height; ++y)
            std::memcpy(target.first + y * target.pitch, source.first + y * source.pitch, width);
    });
    if (!lies_in(machine().pinned_blocks, !to_device)) {
        emulator::count("synchronous copies", 1);
        stream->finish();
    }
    return CUDA_SUCCESS;
}

CUresult copy_pitched(const CUDA_MEMCPY2D& r, CUstream stream) {
    const bool up = r.dstMemoryType == CU_MEMORYTYPE_DEVICE;
    if (r.srcMemoryType != (up ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE) ||
        std::min(r.srcPitch, r.dstPitch) < r.WidthInBytes ||
        std::max(r.srcPitch, r.dstPitch) > emulator::max_pitch) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    return copy({static_cast<char*>(up ? std::bit_cast<void*>(r.dstDevice) : r.dstHost), r.dstPitch},
                {static_cast<const char*>(up ? r.srcHost : std::bit_cast<void*>(r.srcDevice)), r.srcPitch},
                r.WidthInBytes, r.Height, up, stream);
}

CUresult find_gpu(int* index, const void* address) {
    const emulator::Block* block = block_holding(machine().device_blocks, address, 1);
    if (block == nullptr) return CUDA_ERROR_INVALID_VALUE;
    *index = block->context->index;
    return CUDA_SUCCESS;
}

}  // namespace

void emulator::free_all(CUcontext context) {
    for (Blocks* blocks : {&machine().device_blocks, &machine().pinned_blocks}) {
        for (const auto& [address, block] : Blocks(*blocks)) {
            if (block.context == context) free_block(*blocks, address);
        }
    }
}

CUresult cuPointerGetAttribute(void* index, CUpointer_attribute /*attribute*/, CUdeviceptr address) {
    ANYWHERE(return find_gpu(static_cast<int*>(index), std::bit_cast<void*>(address)));
}

CUresult cuMemAlloc(CUdeviceptr* block, std::size_t size) {
    WITH_CARE(return allocate_on_device(block, size));
}
CUresult cuMemHostAlloc(void** block, std::size_t size, unsigned /*flags*/) {
    WITH_CARE(*block = allocate(machine().pinned_blocks, size));
}
CUresult cuMemFree(CUdeviceptr block) {
    WITH_CARE(emulator::finish_context(); free_block(machine().device_blocks, std::bit_cast<void*>(block)));
}
CUresult cuMemFreeHost(void* block) {
    WITH_CARE(emulator::finish_context(); free_block(machine().pinned_blocks, block));
}

CUresult cuMemPoolCreate(CUmemoryPool* pool, const CUmemPoolProps* /*properties*/) {
    WITH_CARE(*pool = reinterpret_cast<CUmemoryPool>(&machine());
              return emulator::setting("PIXWELD_EMULATOR_POOLS", 1) != 0 ? CUDA_SUCCESS
                                                                         : CUDA_ERROR_NOT_SUPPORTED);
}
CUresult cuMemPoolDestroy(CUmemoryPool /*pool*/) { ANYWHERE(); }
CUresult cuMemPoolTrimTo(CUmemoryPool /*pool*/, std::size_t /*kept*/) { WITH_CARE(); }
CUresult cuMemPoolSetAttribute(CUmemoryPool /*pool*/, CUmemPool_attribute /*attribute*/, void* /*value*/) {
    WITH_CARE();
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr* block, std::size_t size, CUmemoryPool /*pool*/,
                                 CUstream stream) {
    IN_CONTEXT(return allocate_in_order(block, size, resolve(stream)));
}

CUresult cuMemFreeAsync(CUdeviceptr block, CUstream stream) {
    IN_CONTEXT(if (resolve(stream)->capture == nullptr) resolve(stream)->add(
        [block] { free_block(machine().device_blocks, std::bit_cast<void*>(block)); }));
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
    IN_CONTEXT(return copy_pitched(*request, resolve(stream)));
}
