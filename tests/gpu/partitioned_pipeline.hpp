// Runs a pipeline on the GPU with restrictions on the partitioner, and compares its bytes with the CPU's.
#pragma once

#include "gpu/fixture.hpp"
#include "gpu/plan/partition.hpp"
#include "gpu/transfer/executable.hpp"

namespace support {

inline const pixweld::PartitionOptions cut_everywhere = {.fuse = false};

class PartitionedPipeline {
    pixweld::Pipeline pipeline_;
    const pixweld::Plan& plan_;

public:
    const std::vector<pixweld::FusedKernel> kernels;

    PartitionedPipeline(const std::string& text, const pixweld::Format& input, const pixweld::Format& output,
                        const pixweld::PartitionOptions& options = {});

    /// Compares `rows` rows of the result from `first_row` on, or the whole result if `rows` is 0, for random
    /// pixels. The GPU is given only the input rows that it needs.
    void expect_cpu_bytes(Random& random, std::int64_t width, std::int64_t height, BufferLayout source = {},
                          BufferLayout target = {}, int first_row = 0, int rows = 0) const;

private:
    pixweld::cuda::GpuExecutable executable_;
};

/// Whether the GPU has the shared memory that the partitioner is tuned for. A smaller GPU may get other
/// kernels.
inline bool has_tuned_plans() {
    return pixweld::cuda::open_gpu(0).limits().shared_per_block == pixweld::GpuLimits{}.shared_per_block;
}

/// Whether to add the cases that are too slow for the emulator.
inline bool is_thorough() { return rounds(1) > 1; }

}  // namespace support
