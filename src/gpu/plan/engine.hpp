// An engine is one way to run a chain as a GPU kernel: a class template in pixweld/device/engines. This
// interface is all that the host knows about it: what it can run and at what cost, its type name, its
// constants and its grid. Engines have no state, live for ever, and need neither a GPU nor the CUDA toolkit.
//
// To add an engine, implement Engine in gpu/plan/engines and name it in gpu/plan/engines/list.hpp. If it
// takes a new type of job, also add a type to KernelGrid and a launcher for it to gpu/launch/launchers.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/plan/grids.hpp"
#include "gpu/plan/launch_config.hpp"

namespace pixweld {

/// Where a kernel finds the jobs of its launch: one or several among its parameters, or any number in device
/// memory. See pixweld/device/jobs/batch.hpp.
enum class JobStorage { one, parameters, memory };

/// The template arguments of a kernel that depend on the images of a launch. Each variant is compiled
/// separately.
struct KernelVariant {
    JobStorage storage = JobStorage::one;

    // Whether the rows of all sources, and of all targets, are whole and aligned runs. See RunSizes.
    bool source_aligned = false;
    bool target_aligned = false;

    // These apply to the resize engine only. See device::ResizeShape.
    device::ResizeCapability capability = device::ResizeCapability::one_pass;
    bool cooperative = false;

    bool is_aligned() const { return source_aligned && target_aligned; }
};

/// What a chain demands of an engine. Each engine competes for chains of one class only.
enum class ChainClass {
    pointwise,  ///< Pointwise operations between interleaved images.
    stencil,    ///< Stencils, and perhaps pointwise operations, between interleaved images.
    frame,      ///< Resamples, or a source or target that is planar or packed.
};

ChainClass class_of(const OpChain& chain);

/// A `kernel` argument must have a configuration from this engine, except where a method says otherwise.
class Engine {
public:
    /// A short name, such as "tile".
    virtual std::string_view name() const = 0;

    /// The engine and its main settings, for `pixweld explain`.
    virtual std::string describe(const FusedKernel& kernel) const;

    /// The configuration with the lowest cost. Unset if this engine cannot run `chain` on such a GPU.
    virtual std::optional<LaunchConfig> cheapest_config(const OpChain& chain,
                                                        const GpuLimits& limits) const = 0;

    /// A configuration of this engine for a launch that it shares with other kernels, all of which must have
    /// blocks of one size. Unset if there is none. `kernel` may be another engine's only for the frame
    /// engine.
    virtual std::optional<LaunchConfig> multi_output_config(const FusedKernel& kernel,
                                                            const GpuLimits& limits) const;

    /// Arithmetic and memory traffic overlap, but this share of the shorter one still adds to the longer.
    virtual double unhidden_share() const;

    /// Whether the kernel reads the input of the whole chain, and adds to the output of the kernel before it.
    virtual bool reads_original_input() const { return false; }

    /// The C++ type in the kernel library that is the kernel. See gpu/plan/type_names.hpp.
    virtual std::string type_name(const FusedKernel& kernel, const KernelVariant& variant) const = 0;

    /// The numbers that the kernel gets at run time. See gpu/plan/constants.hpp.
    virtual std::vector<float> constants(const FusedKernel& kernel) const = 0;

    /// A block's dynamic shared memory, in floats. A launch of a resize computes its own amount.
    virtual int shared_floats(const FusedKernel& kernel) const = 0;

    virtual KernelGrid grid(const FusedKernel& kernel, const GpuLimits& limits) const = 0;

protected:
    ~Engine() = default;
};

}  // namespace pixweld
