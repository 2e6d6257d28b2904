// The kernel library: pixweld's steps as calls inside your own CUDA kernel. This is the only header to
// include, and there is nothing to link. It needs C++20. See docs/kernel-library.md.
#pragma once

#include <cuda_runtime.h>

#include "pixweld/device/library/launch.hpp"
#include "pixweld/device/library/run.hpp"
#include "pixweld/device/library/steps/channels.hpp"
#include "pixweld/device/library/steps/custom.hpp"
#include "pixweld/device/library/steps/filters.hpp"
#include "pixweld/device/library/steps/geometry.hpp"
#include "pixweld/device/library/steps/tones.hpp"
#include "pixweld/device/library/weld.hpp"

#if defined(__CUDACC__)
#include "pixweld/device/library/texture.hpp"
#endif
