// NVIDIA GPUs as backends. The rest of pixweld reaches a GPU only through this header, which needs no CUDA
// toolkit.
//
// The functions are safe to call from many threads at once. Where there is no usable GPU, they throw a
// DeviceError that says why, unless their comment says that they never throw.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "ir/backend.hpp"
#include "pixweld/error.hpp"

namespace pixweld::cuda {

/// Opens the GPU on first use, which takes some tenths of a second. After the host program has reset the GPU,
/// this returns a new backend, and executables of the old one must not be run.
Backend& backend(int index);

/// Is called with the GPU's error, and with the tasks, or bands of tasks, that remain to be done. Their
/// inputs are intact.
using Rescue = std::function<void(const DeviceError&, std::span<const Task>)>;

/// Runs tasks in host memory with an executable that a GPU backend has prepared, and calls `rescue` if the
/// GPU fails.
void run_with_rescue(const Executable& executable, std::span<const Task> tasks, const RunOptions& options,
                     const Rescue& rescue);

/// Whether `backend` would return at once. Never throws.
bool is_open(int index);

/// Lists the GPUs without opening any.
std::vector<GpuInfo> usable_gpus();

/// The GPU of the calling thread's CUDA context, or -1. Never throws, and never loads the driver.
int current_gpu();

/// The GPU for a caller who names none: `current` if that is usable, and otherwise the first that is.
int default_gpu(int current);

/// Whether the calling thread's default GPU is open. Never throws, and never loads the driver.
bool is_default_open();

/// The GPU that a stream belongs to, which for a default stream is the thread's default GPU.
int gpu_of_stream(void* stream);

/// The GPU that owns `address`. Throws a UsageError if that is not memory that a GPU can reach.
int gpu_holding(const void* address);

/// Waits until all work that is queued on `stream`, which belongs to GPU `index`, is done.
void wait_for(int index, void* stream);

/// Pinned or device memory, which goes back to its pool with the last copy of the pointer. An `index` of -1
/// means the thread's default GPU.
std::shared_ptr<void> allocate(Memory memory, int index, std::size_t size);

/// Implements `release_gpu_memory` for every GPU that is open.
void release_memory();

}  // namespace pixweld::cuda
