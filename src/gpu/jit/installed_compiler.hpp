// The one NVRTC that suits this machine's driver. Loading it takes twenty times as long as the rest of a
// first call whose kernel is in the disk cache. So its identity is cached on disk too, for as long as its
// file and the search path stay the same.
#pragma once

#include "gpu/jit/compiler.hpp"

namespace pixweld::cuda {

/// Loads NVRTC on first use. Throws a DeviceError.
const Compiler& compiler();

/// The identity of `compiler()`. This loads NVRTC only if no earlier process has recorded the identity on
/// disk.
const CompilerIdentity& compiler_identity();

}  // namespace pixweld::cuda
