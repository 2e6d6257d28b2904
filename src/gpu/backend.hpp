// NVIDIA GPUs as backends. The rest of pixweld sees this header alone, which needs no CUDA toolkit.
// Where there is no usable GPU, its functions throw a DeviceError that says why.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "ir/backend.hpp"
#include "pixweld/error.hpp"

namespace pixweld::cuda {

/// Opens the GPU on first use, which takes some tenths of a second. After the host program has reset the GPU,
/// this gives a new backend, and executables of the old one must not be run.
Backend& backend(int index);

/// Gets the GPU's failure, and the tasks or bands of them that are still to do, whose inputs are intact.
using Rescue = std::function<void(const DeviceError&, std::span<const Task>)>;

/// Runs tasks in host memory with an executable of a GPU's, and calls `rescue` if the GPU fails.
void run_with_rescue(const Executable& executable, std::span<const Task> tasks, const RunOptions& options,
                     const Rescue& rescue);

/// Whether `backend` would return at once. Never throws.
bool is_open(int index);

/// Opens none of them.
std::vector<GpuInfo> usable_gpus();

/// The GPU of the calling thread's CUDA context, or -1. Never throws, and never loads the driver.
int current_gpu();

/// The GPU for a caller who names none: `current` if that is usable, and otherwise the first that is.
int default_gpu(int current);

/// Whether the calling thread's default GPU is open. Never throws, and never loads the driver.
bool is_default_open();

/// The GPU that a stream belongs to, which for a default stream is the thread's default GPU.
int gpu_of_stream(void* stream);

/// Throws a UsageError if `address` is not memory that a GPU can reach.
int gpu_holding(const void* address);

/// Returns when all that is queued on a stream of that GPU is done.
void wait_for(int index, void* stream);

/// Pinned or device memory, which goes back to its pool with the last copy of the pointer. An `index` of -1
/// means the thread's default GPU.
std::shared_ptr<void> allocate(Memory memory, int index, std::size_t size);

/// As `release_gpu_memory`, for every GPU that is open.
void release_memory();

}  // namespace pixweld::cuda
