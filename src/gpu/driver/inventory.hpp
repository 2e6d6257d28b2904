// Finds the machine's GPUs, and which of them pixweld can use. Nothing here creates a context. The source
// file also implements the queries of gpu/backend.hpp that open no GPU.
#pragma once

#include "pixweld/devices.hpp"

namespace pixweld::cuda {

inline constexpr int max_gpus = 64;

/// Throws a DeviceError if the driver cannot be loaded, or if this process is a fork of one that had loaded
/// it. No such fork gets past this call, so locks that are taken after it need not be fork-safe.
void require_driver();

/// Throws a DeviceError if there is no such GPU, or if it is too old.
GpuInfo supported_gpu(int index);

}  // namespace pixweld::cuda
