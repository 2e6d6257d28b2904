// NVIDIA GPUs as backends. The rest of pixweld sees this header alone, which needs no CUDA toolkit.
// Where there is no usable GPU, its functions throw a DeviceError that says why.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "pixweld/error.hpp"
#include "plan/backend.hpp"
#include "plan/layout.hpp"

namespace pixweld::cuda {

/// The GPU is unharmed, so less work at a time may succeed.
class OutOfMemory : public DeviceError {
public:
    using DeviceError::DeviceError;
};

/// Opens the GPU on first use, which takes some tenths of a second.
Backend& backend(int index);

/// Runs a task with each of `branches`, which one GPU has prepared. The tasks have the same input, which no
/// output overlaps.
void run_branches(std::span<const Executable* const> branches, std::span<const Task> tasks,
                  const RunOptions& options);

/// Opens the GPU too.
Machine machine(int index);

/// Whether `backend` would return at once. Never throws.
bool is_open(int index);

/// Opens none of them.
std::vector<GpuInfo> usable_gpus();

/// Throws a UsageError if `address` is not memory that a GPU can reach.
int gpu_holding(const void* address);

/// Returns when all that is queued on a stream of that GPU is done.
void wait_for(int index, void* stream);

/// Pinned or device memory, which goes back to its pool with the last copy of the pointer.
std::shared_ptr<void> allocate(Memory memory, int index, std::size_t size);

}  // namespace pixweld::cuda
