#include "gpu/launch/launcher.hpp"

#include <utility>
#include <variant>

#include "gpu/plan/type_names.hpp"

namespace pixweld::cuda {

Launcher::Launcher(Gpu& gpu, FusedKernel kernel)
    : gpu_(gpu),
      kernel_(std::move(kernel)),
      constants_(kernel_.engine().constants(kernel_)),
      shared_bytes_(static_cast<unsigned>(sizeof(float) * kernel_.engine().shared_floats(kernel_))) {}

Launch Launcher::plan(std::span<const Task> tasks) const {
    KernelVariant variant;
    Launch launch = lay_out(tasks, variant);
    launch.function = function(variant);
    return launch;
}

const std::string& Launcher::type_name(const KernelVariant& variant) const {
    CachedVariant& entry = cached(variant);
    std::call_once(entry.named, [&] { entry.type_name = kernel_.engine().type_name(kernel_, variant); });
    return entry.type_name;
}

CUfunction Launcher::function(const KernelVariant& variant) const {
    std::atomic<CUfunction>& known = cached(variant).function;
    if (known == nullptr) known = gpu_.function(kernel_source(type_name(variant)));
    return known;
}

Launcher::CachedVariant& Launcher::cached(const KernelVariant& variant) const {
    // The index has these digits: the storage and the capability in base 3, and then the flags in base 2.
    const std::size_t kind =
        3 * static_cast<std::size_t>(variant.storage) + static_cast<std::size_t>(variant.capability);
    return variants_.at(8 * kind + (variant.cooperative ? 4 : 0) + (variant.source_aligned ? 2 : 0) +
                        (variant.target_aligned ? 1 : 0));
}

std::unique_ptr<const Launcher> make_launcher(Gpu& gpu, FusedKernel kernel) {
    return std::visit([&](auto grid) { return make_launcher(gpu, std::move(kernel), std::move(grid)); },
                      kernel.engine().grid(kernel, gpu.limits()));
}

}  // namespace pixweld::cuda
