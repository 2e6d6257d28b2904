// The NVRTC that serves this machine's driver. Loading it takes twenty times as long as the rest of a first
// call from the disk cache, so its identity is kept on disk too, for as long as its file and the search for
// it stay the same.
#pragma once

#include "gpu/jit/compiler.hpp"

namespace pixweld::cuda {

/// Loads NVRTC on first use. Throws a DeviceError.
const Compiler& compiler();

/// The identity of `compiler()`, which is loaded only if no earlier process has left it on disk.
const CompilerIdentity& compiler_identity();

}  // namespace pixweld::cuda
