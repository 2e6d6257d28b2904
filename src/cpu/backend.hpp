// The CPU as a backend.
#pragma once

#include "cpu/routines.hpp"
#include "plan/backend.hpp"

namespace pixweld::cpu {

class CpuBackend final : public Backend {
public:
    explicit CpuBackend(const Routines& routines) : routines_(routines) {}

    std::string name() const override;
    std::unique_ptr<Executable> prepare(const Kernel& kernel) override;

    std::string_view instruction_set() const { return routines_.instruction_set; }

private:
    const Routines& routines_;
};

/// With the best instruction set, or the one that PIXWELD_CPU names.
CpuBackend& backend();

/// What a user's count of threads comes to, where 0 means all cores. Throws a UsageError.
int thread_count(int requested);

}  // namespace pixweld::cpu
