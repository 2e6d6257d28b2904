#include "gpu/launch/launch.hpp"

#include <algorithm>
#include <cstring>

#include "core/numbers.hpp"
#include "core/trace.hpp"
#include "gpu/jit/installed_compiler.hpp"
#include "pixweld/device/jobs/stencil_job.hpp"

namespace pixweld::cuda {

std::size_t KernelArguments::limit_for(std::size_t size) {
    constexpr std::size_t large_size = 32752;  // The limit that pixweld uses from CUDA 12.1 on.
    if (size <= max_size || size > large_size) return max_size;
    return std::min(driver().version, compiler_identity().version) >= 12010 ? large_size : max_size;
}

void KernelArguments::add_bytes(std::span<const std::byte> bytes) {
    // Enough for most launches, and small enough for the allocator's fastest free lists.
    constexpr std::size_t usual_size = 1000;
    bytes_.reserve(usual_size);
    bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
}

void KernelArguments::align() { bytes_.resize(round_up(bytes_.size(), alignment)); }

void KernelArguments::add_stored(std::span<const std::byte> bytes) {
    stored_.resize(round_up(stored_.size(), alignment));
    pointers_.push_back({bytes_.size(), stored_.size()});
    add(CUdeviceptr{});
    stored_.insert(stored_.end(), bytes.begin(), bytes.end());
}

void* KernelArguments::finish(Gpu& gpu, Uploads& uploads) {
    // The kernel's structure ends with a spare constant and padding, which the driver reads too.
    bytes_.resize(round_up(bytes_.size() + sizeof(float), alignment));
    if (!pointers_.empty()) uploads.push_back(std::make_shared<Upload>(gpu.pool(Memory::device), stored_));
    for (const Pointer& pointer : pointers_) {
        const CUdeviceptr address = device_pointer(uploads.back()->data()) + pointer.offset;
        std::memcpy(&bytes_[pointer.position], &address, sizeof address);
    }
    return bytes_.data();
}

int Launch::resident_warps(const Gpu& gpu) const {
    int count = 0;
    driver().resident_blocks(&count, function, static_cast<int>(threads), shared_bytes);
    return std::max(count, 1) * static_cast<int>(threads) / device::warp_size * gpu.limits().multiprocessors;
}

void Launch::enqueue(Gpu& gpu, CUstream stream) {
    const TraceRange range("kernel");
    // Hopper GPUs can place this kernel's blocks while the previous kernel drains, which saves a microsecond
    // a launch. This kernel waits for that one before it touches memory: see `wait_for_earlier_kernels`.
    CUlaunchAttribute overlap{.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION};
    overlap.value.programmaticStreamSerializationAllowed = 1;
    const CUlaunchConfig configuration{.gridDimX = blocks,
                                       .gridDimY = 1,
                                       .gridDimZ = 1,
                                       .blockDimX = threads,
                                       .blockDimY = 1,
                                       .blockDimZ = 1,
                                       .sharedMemBytes = shared_bytes,
                                       .hStream = stream,
                                       .attrs = &overlap,
                                       .numAttrs = gpu.overlaps_launches() ? 1U : 0U};
    void* bytes = arguments.finish(gpu, uploads);
    const auto launch = [&] { driver().launch(&configuration, function, &bytes, nullptr); };
    uploads.empty() ? launch() : gpu.uploader().deliver(uploads, stream, std::cref(launch));
}

}  // namespace pixweld::cuda
