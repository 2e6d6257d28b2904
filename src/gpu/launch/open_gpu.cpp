#include "gpu/launch/open_gpu.hpp"

#include <fstream>
#include <optional>

#include "gpu/jit/disk_cache.hpp"
#include "gpu/jit/installed_compiler.hpp"
#include "gpu/plan/type_names.hpp"
#include "pixweld/error.hpp"
#include "platform/system.hpp"

namespace pixweld::cuda {
namespace {

constexpr std::size_t idle_pinned_limit = std::size_t{256} << 20;
constexpr std::size_t idle_device_limit = std::size_t{512} << 20;
/// Earlier drivers cannot capture a launch with programmatic stream serialisation in a CUDA graph.
constexpr int first_driver_for_overlap = 12030;

CUcontext primary_context(int index) {
    CUdevice device = 0;
    CUcontext context = nullptr;
    driver().device(&device, index);
    driver().retain_primary_context(&context, device);
    return context;
}

GpuLimits limits_of(int index) {
    GpuLimits limits;
    limits.multiprocessors = device_attribute(index, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    limits.shared_per_block = device_attribute(index, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    limits.shared_per_multiprocessor =
        device_attribute(index, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
    return limits;
}

void dump_if_asked(const std::string& key, const std::string& source, const std::string& code,
                   Target target) {
    const std::optional<std::string> folder = platform::environment("PIXWELD_DUMP_DIR");
    if (!folder) return;
    std::filesystem::create_directories(*folder);
    std::filesystem::path path = std::filesystem::path(*folder) / entry_name(key);
    std::ofstream(path.replace_extension("cu")) << source;
    std::ofstream(path.replace_extension(target.is_ptx ? "ptx" : "cubin"), std::ios::binary) << code;
}

}  // namespace

Gpu::Gpu(const GpuInfo& info)
    : info_(info),
      limits_(limits_of(info.index)),
      max_pitch_(device_attribute(info.index, CU_DEVICE_ATTRIBUTE_MAX_PITCH)),
      overlaps_launches_(info.compute_capability >= 90 && driver().version >= first_driver_for_overlap),
      context_(primary_context(info.index)),
      pinned_(context(), Memory::pinned, idle_pinned_limit),
      device_(context(), Memory::device, idle_device_limit),
      scratch_(info.index, device_, graphs_, idle_device_limit),
      tables_(device_),
      uploader_(pinned_, graphs_) {}

CUmodule Gpu::load_module(const std::string& source) const {
    std::optional<DiskCache> cache;
    if (const auto folder = platform::cache_folder()) cache.emplace(*folder / "kernels");

    const CompilerIdentity& expected = compiler_identity();
    Target target = expected.target_for(info_.compute_capability);
    std::string key = expected.key(source, target);
    std::optional<std::string> code = cache ? cache->load(key) : std::nullopt;
    if (!code) {
        // The NVRTC that gets loaded may differ from the recorded one, if the host program has loaded its
        // own.
        const CompilerIdentity& actual = compiler().identity();
        target = actual.target_for(info_.compute_capability);
        key = actual.key(source, target);
        code = compiler().compile(source, target).code;
        if (cache) cache->store(key, *code);
    }
    dump_if_asked(key, source, *code, target);
    CUmodule module = nullptr;
    driver().load_module(&module, code->data());
    return module;
}

CUfunction Gpu::function(const std::string& source) {
    std::unique_lock map_lock(mutex_);
    Function& function = functions_[source];
    map_lock.unlock();

    // Different kernels compile in parallel, and each only once.
    const std::lock_guard compile_lock(function.mutex);
    if (function.handle == nullptr) {
        CUfunction handle = nullptr;
        driver().module_function(&handle, load_module(source), kernel_entry_point);
        driver().set_function_attribute(handle, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                        limits_.shared_per_block);
        function.handle = handle;
    }
    return function.handle;
}

void Gpu::with_streams(const std::function<void(CallStreams&)>& use) {
    std::list<CallStreams> taken;
    {
        const std::lock_guard lock(mutex_);
        if (!idle_streams_.empty()) taken.splice(taken.end(), idle_streams_, idle_streams_.begin());
    }
    if (taken.empty()) taken.emplace_back();
    use(taken.front());
    const std::lock_guard lock(mutex_);
    idle_streams_.splice(idle_streams_.begin(), taken);
}

void Gpu::release_memory() {
    // The first wait ends the launches whose uploads keep tables from being cleared. The second covers the
    // kernels that other threads have queued since.
    driver().wait_for_context();
    uploader_.reclaim();
    graphs_.reclaim();
    if (const Uploads tables = tables_.clear(); !tables.empty()) driver().wait_for_context();
    scratch_.release();
    pinned_.release();
    device_.release();
}

}  // namespace pixweld::cuda
