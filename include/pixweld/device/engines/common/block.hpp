// What every engine needs from its launch: the dynamic shared memory, and the wait for earlier kernels.
#pragma once

#include "pixweld/device/intrinsics.hpp"

namespace pixweld::device {

/// The launch's dynamic shared memory.
template <class Element>
PIXWELD_DEVICE Element* shared_memory() {
#if defined(__CUDACC__)
    extern __shared__ __align__(16) Byte pixweld_shared_memory[];
#endif
    return reinterpret_cast<Element*>(pixweld_shared_memory);
}

/// A kernel that is launched with programmatic stream serialization must call this before it touches global
/// memory. With `LaunchesDependents`, the next such kernel may start its blocks early. They then go wherever
/// there is room, which spreads them unevenly if they are too few to fill the GPU.
template <bool LaunchesDependents = true>
PIXWELD_DEVICE void wait_for_earlier_kernels() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
    if constexpr (LaunchesDependents) asm volatile("griddepcontrol.launch_dependents;");
#endif
}

}  // namespace pixweld::device
