// A pipeline as the GPU runs it when the planner has only so much freedom.
#pragma once

#include "gpu/fixture.hpp"
#include "gpu/transfer/executable.hpp"

namespace support {

inline constexpr pixweld::PartitionOptions cut_everywhere = {.fuse = false};

class Planned {
    pixweld::Pipeline pipeline_;
    const pixweld::Plan& plan_;

public:
    const std::vector<pixweld::FusedKernel> parts;

    Planned(const std::string& text, const pixweld::Format& input, const pixweld::Format& output,
            const pixweld::PartitionOptions& options = {});

    /// Compares the rows from `first_row` on, on random pixels. The GPU is given no more of them than it
    /// needs.
    void expect_cpu_bytes(Random& random, std::int64_t width, std::int64_t height, Placement source = {},
                          Placement target = {}, int first_row = 0, int rows = 0) const;

private:
    pixweld::cuda::GpuExecutable executable_;
};

/// Whether the GPU has the shared memory that the planner is tuned for. A smaller one may get other plans.
inline bool has_tuned_plans() {
    return pixweld::cuda::open_gpu(0).limits().shared_per_block == pixweld::GpuLimits{}.shared_per_block;
}

/// Whether to add the cases that are too slow for the emulator.
inline bool is_thorough() { return rounds(1) > 1; }

}  // namespace support
