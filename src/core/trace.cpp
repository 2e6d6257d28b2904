#include "core/trace.hpp"

#if defined(PIXWELD_HAS_NVTX)
#include <nvtx3/nvToolsExt.h>

pixweld::TraceRange::TraceRange(const char* name) { nvtxRangePushA(name); }
pixweld::TraceRange::~TraceRange() { nvtxRangePop(); }
#else
pixweld::TraceRange::TraceRange(const char* /*name*/) {}
pixweld::TraceRange::~TraceRange() = default;
#endif
