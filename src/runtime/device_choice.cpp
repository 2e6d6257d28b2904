#include "runtime/device_choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>

#include "gpu/backend.hpp"
#include "pixweld/error.hpp"
#include "platform/thread_pool.hpp"

namespace pixweld {
namespace {

/// The GPU that holds the tasks' device memory, if there is any.
std::optional<int> holding_gpu(std::span<const Task> tasks) {
    std::optional<int> holder;
    const auto note_gpu_of = [&](const auto& view) {
        if (view.memory != Memory::device) return;
        const int index = cuda::gpu_holding(view.data);
        if (holder.value_or(index) != index) throw UsageError("the images of one call must be on one GPU");
        holder = index;
    };
    for (const Task& task : tasks) {
        note_gpu_of(task.input);
        note_gpu_of(task.output);
    }
    return holder;
}

/// Runs on a GPU. If the GPU fails, it runs the tasks or bands that are still undone on the CPU.
class FallbackExecutable final : public Executable {
public:
    FallbackExecutable(const DeviceChoice& choice, const OpChain& chain)
        : choice_(choice), chain_(chain), on_gpu_(choice.backend->prepare(chain)) {}

    void run(std::span<const Task> tasks, const RunOptions& options) const override try {
        cuda::run_with_rescue(*on_gpu_, tasks, options,
                              [&](const DeviceError& error, std::span<const Task> remaining) {
                                  choice_.give_up_gpu(error, options);
                                  open_cpu().backend->prepare(chain_)->run(remaining, options);
                              });
    } catch (const InputLost& error) {
        avoid_gpus(error);
        throw;
    }

private:
    DeviceChoice choice_;
    OpChain chain_;
    std::unique_ptr<Executable> on_gpu_;
};

/// Wraps a GPU's backend so that what it prepares is a FallbackExecutable.
class FallbackBackend final : public Backend {
public:
    explicit FallbackBackend(const DeviceChoice& choice) : choice_(choice) {}

    std::string name() const override { return choice_.backend->name(); }

    std::unique_ptr<Executable> prepare(const OpChain& chain) override {
        return std::make_unique<FallbackExecutable>(choice_, chain);
    }

    /// The branches run one by one, because each executable falls back by itself.
    void run_branches(std::span<const OpChain* const> /*chains*/,
                      std::span<const Executable* const> executables, std::span<const Task> tasks,
                      const RunOptions& options) override {
        for (std::size_t n = 0; n < tasks.size(); ++n) executables[n]->run(tasks.subspan(n, 1), options);
    }
    std::string describe(const Plan& plan, Size size) const override {
        return choice_.backend->describe(plan, size);
    }

private:
    DeviceChoice choice_;
};

}  // namespace

void DeviceChoice::give_up_gpu(const std::exception& error, const RunOptions& options) const {
    avoid_gpus(error);
    if (options.stream != nullptr) wait_for_stream(gpu, options.stream);
}

DeviceChoice choose_device(std::span<const Plan* const> plans, std::span<const Task> tasks,
                           const RunOptions& options) {
    const Device& device = options.device;
    const int threads = platform::thread_count(options.threads);
    if (const std::optional<int> holder = holding_gpu(tasks)) {
        if (device.kind == Device::Kind::cpu || (device.index >= 0 && device.index != *holder)) {
            throw UsageError(
                fmt::format("the pixels are on GPU {}, so no other device can run on them", *holder));
        }
        return {{&cuda::backend(*holder), *holder}};
    }
    if (device.kind == Device::Kind::cpu) return {open_cpu()};
    const bool is_automatic = device.kind == Device::Kind::automatic;
    // The caller may have queued the input's arrival on the stream, so its GPU runs the call whatever the
    // size.
    if (options.stream != nullptr) {
        const int gpu = device.index >= 0 ? device.index : cuda::gpu_of_stream(options.stream);
        if (!is_automatic || !avoids_gpus()) return {{&cuda::backend(gpu), gpu}, is_automatic};
        wait_for_stream(gpu, options.stream);
        return {open_cpu()};
    }
    // A GPU that the user named needs no estimate.
    const bool on_gpu =
        !is_automatic || (wants_gpu(device, estimate_times(plans, tasks, threads)) && !avoids_gpus());
    if (!on_gpu) return {open_cpu()};
    // There is no work yet, as this only opens the device. Failures while it runs are for the caller to
    // handle.
    const OpenDevice opened = DevicePolicy(device).run(/*on_gpu=*/true, [](const OpenDevice& /*device*/) {});
    return {opened, is_automatic && opened.is_gpu()};
}

Backend& choose_backend(std::span<const Plan* const> plans, std::span<const Task> tasks,
                        const RunOptions& options) {
    const DeviceChoice choice = choose_device(plans, tasks, options);
    if (!choice.falls_back) return *choice.backend;
    // Pipelines cache their executables by the backend's address, so each GPU's backend gets one wrapper, for
    // good.
    static auto* const wrappers = new std::map<const Backend*, FallbackBackend>;
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    return wrappers->try_emplace(choice.backend, choice).first->second;
}

}  // namespace pixweld
