// From a kernel to what the GPU is given: a few lines of source that name types of the kernel library, and
// the values that stay out of that source so that changing them compiles nothing.
#pragma once

#include <string>
#include <vector>

#include "gpu/plan/frame_split.hpp"
#include "gpu/plan/schedule.hpp"
#include "pixweld/device/jobs/frame_job.hpp"
#include "pixweld/device/jobs/program.hpp"

namespace pixweld::cuda {

inline constexpr const char* entry_point = "pixweld_kernel";

/// Where a launch's jobs are; see pixweld/device/jobs/batch.hpp.
enum class JobStorage { one, parameters, memory };

/// `aligned` is the promise of a device::SlidingWindowShape or a device::SeparableShape.
std::string generate_source(const FusedKernel& part, const Schedule& schedule, JobStorage storage,
                            bool aligned = false);

/// What the images of a launch let an engine for frames assume.
struct FrameVariant {
    JobStorage storage = JobStorage::one;
    bool source_aligned = false;
    bool target_aligned = false;
    device::Reach reach = device::Reach::one_pass;
    bool team = false;

    bool is_aligned() const { return source_aligned && target_aligned; }
};

/// The type, for a layout that `takes_frames`.
std::string generate_engine(const FusedKernel& part, const FrameVariant& variant);

std::string generate_source(const std::string& engine);

/// Whether the weights are part of the filter's type.
inline bool has_known_weights(const Stencil& stencil, Engine engine) {
    return stencil.fixed && marches(engine);
}

struct KernelValues {
    std::vector<float> constants;
    std::vector<device::Instruction> instructions;  ///< For the interpreter.
};

KernelValues generate_values(const FusedKernel& part, const Schedule& schedule);
std::vector<float> generate_constants(const FrameSplit& split);

}  // namespace pixweld::cuda
