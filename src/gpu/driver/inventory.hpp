// The machine's GPUs, and which of them pixweld can use. Nothing here creates a context.
#pragma once

#include "pixweld/devices.hpp"

namespace pixweld::cuda {

inline constexpr int max_gpus = 64;

/// Throws a DeviceError if the driver cannot be loaded, or if this process is a fork of one that had loaded
/// it. No fork gets past this, so the locks that follow it need not be safe in one.
void require_driver();

/// Throws a DeviceError if there is no such GPU, or if it is too old.
GpuInfo supported_gpu(int index);

}  // namespace pixweld::cuda
