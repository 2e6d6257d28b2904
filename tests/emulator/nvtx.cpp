// A minimal NVTX profiler: if NVTX_INJECTION64_PATH names the emulator, each range's name is printed.
#if __has_include(<nvtx3/nvToolsExt.h>)
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <cstdio>

namespace {

int print_range(const char* name) { return std::fprintf(stderr, "range: %s\n", name); }

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): NVTX looks for this name.
extern "C" int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t export_table) {
    const auto* callbacks = static_cast<const NvtxExportTableCallbacks*>(export_table(NVTX_ETID_CALLBACKS));
    NvtxFunctionTable functions = nullptr;
    unsigned count = 0;
    callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &functions, &count);
    *functions[NVTX_CBID_CORE_RangePushA] = reinterpret_cast<NvtxFunctionPointer>(print_range);
    return 1;
}
#endif
