// Implements gpu/backend.hpp in a build without the CUDA toolkit, where only gpu/plan is compiled beside it.
#include "gpu/backend.hpp"
#include "pixweld/error.hpp"

namespace pixweld::cuda {
namespace {

[[noreturn]] void refuse() {
    throw DeviceError(
        "no usable GPU: this pixweld was built without the CUDA toolkit; install it and build again");
}

}  // namespace

Backend& backend(int /*index*/) { refuse(); }
void run_with_rescue(const Executable& /*executable*/, std::span<const Task> /*tasks*/,
                     const RunOptions& /*options*/, const Rescue& /*rescue*/) {
    refuse();
}
bool is_open(int /*index*/) { return false; }
std::vector<GpuInfo> usable_gpus() { refuse(); }
int current_gpu() { return -1; }
int default_gpu(int /*current*/) { refuse(); }
bool is_default_open() { return false; }
int gpu_of_stream(void* /*stream*/) { refuse(); }
void release_memory() {}
int gpu_holding(const void* /*address*/) { refuse(); }
void wait_for(int /*index*/, void* /*stream*/) { refuse(); }
std::shared_ptr<void> allocate(Memory /*memory*/, int /*index*/, std::size_t /*size*/) { refuse(); }

}  // namespace pixweld::cuda
