// A launcher turns tasks into a launch of one kernel: it builds their jobs, sizes the grid, and picks and
// compiles the variant of the kernel that the images allow. gpu/launch/launchers has one for each type of
// job.
//
// All images must be in device memory, and the GPU's context must be current. A launcher is safe to use from
// many threads at once. It runs on every call, so whatever does not depend on the images belongs in its
// constructor.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "core/views.hpp"
#include "gpu/launch/launch.hpp"
#include "gpu/plan/engine.hpp"

namespace pixweld::cuda {

class Launcher {
public:
    virtual ~Launcher() = default;

    const FusedKernel& kernel() const { return kernel_; }

    /// One launch for all `tasks`. This may compile, so queueing is a separate step that can be timed on its
    /// own.
    virtual Launch plan(std::span<const Task> tasks) const;

    /// The launch without its function. Sets `variant`, which must start at its defaults, to the one needed.
    virtual Launch lay_out(std::span<const Task> tasks, KernelVariant& variant) const = 0;

    /// Engine::type_name, cached because writing it takes longer than a launch.
    const std::string& type_name(const KernelVariant& variant) const;

protected:
    Launcher(Gpu& gpu, FusedKernel kernel);

    Gpu& gpu() const { return gpu_; }
    std::span<const std::byte> constants() const { return std::as_bytes(std::span(constants_)); }

    /// A launch with the kernel's threads and shared memory, and as yet no blocks or arguments.
    Launch empty_launch() const {
        return {.threads = static_cast<unsigned>(kernel_.config.threads), .shared_bytes = shared_bytes_};
    }

    /// Compiles the variant on first use.
    CUfunction function(const KernelVariant& variant) const;

private:
    struct CachedVariant {
        std::once_flag named;
        std::string type_name;
        std::atomic<CUfunction> function = nullptr;
    };

    CachedVariant& cached(const KernelVariant& variant) const;

    Gpu& gpu_;
    FusedKernel kernel_;
    std::vector<float> constants_;
    unsigned shared_bytes_;

    /// The kernel's variants: one for each JobStorage, each device::ResizeCapability, and each combination of
    /// the variant's three flags.
    mutable std::array<CachedVariant, std::size_t{3} * 3 * 8> variants_;
};

/// The launcher for the type of grid that the kernel's engine has.
std::unique_ptr<const Launcher> make_launcher(Gpu& gpu, FusedKernel kernel);

// Each file in gpu/launch/launchers defines one of these.
std::unique_ptr<const Launcher> make_launcher(Gpu& gpu, FusedKernel kernel, PointwiseGrid grid);
std::unique_ptr<const Launcher> make_launcher(Gpu& gpu, FusedKernel kernel, StencilGrid grid);
std::unique_ptr<const Launcher> make_launcher(Gpu& gpu, FusedKernel kernel, FrameGrid grid);
std::unique_ptr<const Launcher> make_launcher(Gpu& gpu, FusedKernel kernel, ResizeGrid grid);
std::unique_ptr<const Launcher> make_launcher(Gpu& gpu, FusedKernel kernel, GatherGrid grid);

}  // namespace pixweld::cuda
