#include "gpu/backend.hpp"

#include <fmt/format.h>

#include <array>
#include <atomic>
#include <list>
#include <mutex>

#include "core/trace.hpp"
#include "gpu/driver/inventory.hpp"
#include "gpu/plan/partition.hpp"
#include "gpu/transfer/executable.hpp"
#include "pixweld/error.hpp"

namespace pixweld::cuda {
namespace {

class GpuBackend final : public Backend {
public:
    explicit GpuBackend(const GpuInfo& info) : gpu(info) {}

    std::string name() const override {
        return fmt::format("gpu:{} ({})", gpu.info().index, gpu.info().name);
    }

    std::unique_ptr<Executable> prepare(const OpChain& chain) override {
        return std::make_unique<GpuExecutable>(gpu, chain, partition(chain, gpu.limits()));
    }

    void run_branches(std::span<const OpChain* const> /*chains*/,
                      std::span<const Executable* const> executables, std::span<const Task> tasks,
                      const RunOptions& options) override {
        std::vector<const GpuExecutable*> branches;
        branches.reserve(executables.size());
        for (const Executable* executable : executables)
            branches.push_back(static_cast<const GpuExecutable*>(executable));
        GpuExecutable::run_branches(branches, tasks, options);
    }

    std::string describe(const Plan& plan, Size size) const override {
        return describe_kernels(plan, size, gpu.limits());
    }

    Gpu gpu;
};

std::array<std::atomic<GpuBackend*>, max_gpus> open_backends;

std::atomic<bool> has_opened_any = false;
std::mutex opening_mutex;

/// The backend of a GPU that is open and has not been reset since, or null.
GpuBackend* live_backend(int index) {
    GpuBackend* const known = index >= 0 && index < max_gpus ? open_backends[index].load() : nullptr;
    return known != nullptr && !known->gpu.was_reset() ? known : nullptr;
}

/// Forgets the backend of a GPU that was reset, if there is one. The caller must hold `opening_mutex`.
void close_after_reset(int index) {
    if (GpuBackend* const stale = open_backends[index].exchange(nullptr)) stale->gpu.scratch().abandon();
}

GpuBackend& open(int index) {
    require_driver();
    if (GpuBackend* const live = live_backend(index)) return *live;
    const std::lock_guard lock(opening_mutex);
    if (GpuBackend* const live = live_backend(index)) return *live;

    const TraceRange range("open GPU");
    const GpuInfo info = supported_gpu(index);
    close_after_reset(index);
    // Pipelines and images may still refer to a backend long after a reset, so none is ever destroyed.
    static auto* const all = new std::list<GpuBackend>;
    open_backends[index] = &all->emplace_back(info);
    has_opened_any = true;
    return all->back();
}

}  // namespace

Backend& backend(int index) { return open(index); }

void run_with_rescue(const Executable& executable, std::span<const Task> tasks, const RunOptions& options,
                     const Rescue& rescue) {
    static_cast<const GpuExecutable&>(executable).run_with_rescue(tasks, options, rescue);
}

Gpu& open_gpu(int index) { return open(index).gpu; }

bool is_open(int index) {
    return index >= 0 && index < max_gpus && open_backends[index] != nullptr && !is_forked();
}

bool is_default_open() {
    try {
        return has_opened_any && is_open(default_gpu(current_gpu()));
    } catch (const DeviceError&) {
        return false;
    }
}

void wait_for(int index, void* stream) {
    const ContextScope scope(open_gpu(index).context());
    refuse_capture(static_cast<CUstream>(stream), "this call");
    driver().wait_for_stream(static_cast<CUstream>(stream));
}

std::shared_ptr<void> allocate(Memory memory, int index, std::size_t size) {
    return open_gpu(index == -1 ? default_gpu(current_gpu()) : index).pool(memory).take(size);
}

void release_memory() {
    if (!has_opened_any || is_forked()) return;
    const std::lock_guard lock(opening_mutex);
    for (int index = 0; index < max_gpus; ++index) {
        if (GpuBackend* const live = live_backend(index)) {
            const ContextScope scope(live->gpu.context());
            live->gpu.release_memory();
        } else {
            close_after_reset(index);
        }
    }
}

}  // namespace pixweld::cuda
