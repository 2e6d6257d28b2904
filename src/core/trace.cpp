#include "core/trace.hpp"

#if defined(PIXWELD_HAS_NVTX)
#include <nvtx3/nvToolsExt.h>

pixweld::TraceRange::TraceRange(const char* name) {
    // NVTX sets itself up on first use, in a way that ThreadSanitizer reports if threads arrive together.
    [[maybe_unused]] static const bool ready = (nvtxInitialize(nullptr), true);
    nvtxRangePushA(name);
}
pixweld::TraceRange::~TraceRange() { nvtxRangePop(); }
#else
pixweld::TraceRange::TraceRange(const char* /*name*/) {}
pixweld::TraceRange::~TraceRange() = default;
#endif
