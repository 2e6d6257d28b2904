// The CPU as a backend.
#pragma once

#include "cpu/simd/routines.hpp"
#include "ir/backend.hpp"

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

/// With the best instruction set, or the one that PIXWELD_CPU names.
CpuBackend& backend();

/// For one band of an image of `size`. The band's largest intermediate image has so many `pixels`.
WorkingMemory estimate_working_memory(const OpChain& chain, Size size, double pixels);

}  // namespace pixweld::cpu
