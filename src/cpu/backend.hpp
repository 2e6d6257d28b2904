// The CPU backend, and all that the rest of pixweld needs of src/cpu.
//
// A chain runs in one of three ways. A pointwise chain goes through the pointwise engine (pointwise/), and a
// chain with stencils through the sliding-window engine (stencil/). A chain that resamples, or that has a
// planar or packed image at either end, is split into nodes (schedule/). The output bytes depend on neither
// the instruction set nor the number of threads. Any number of threads may use a backend at once.
#pragma once

#include "cpu/simd/routines.hpp"
#include "ir/backend.hpp"

#include <optional>

namespace pixweld::cpu {

class CpuBackend final : public Backend {
public:
    explicit CpuBackend(const Routines& routines) : routines_(routines) {}

    std::string name() const override;
    std::unique_ptr<Executable> prepare(const OpChain& chain) override;
    void run_branches(std::span<const OpChain* const> chains, std::span<const Executable* const> executables,
                      std::span<const Task> tasks, const RunOptions& options) override;
    std::string describe(const Plan& plan, Size size) const override;

    std::string_view instruction_set() const { return routines_.instruction_set; }

private:
    const Routines& routines_;
};

/// The process's CPU backend. It uses the best instruction set, or the one that PIXWELD_CPU names. Throws a
/// UsageError if this CPU lacks that one.
CpuBackend& backend();

/// Estimates the memory that `chain` needs for one band of an image of `size`. `pixels` is the pixel count of
/// the band's largest intermediate image.
WorkingMemory estimate_working_memory(const OpChain& chain, Size size, double pixels);

/// Limits the scratch memory that each thread of the process retains between tasks. Unset restores the
/// default, which is also the maximum.
void limit_kept_scratch(std::optional<std::size_t> bytes);

}  // namespace pixweld::cpu
