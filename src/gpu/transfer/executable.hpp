// Runs a plan on images wherever they are, in bands where they would take too much of the GPU's memory.
#pragma once

#include "core/buffer.hpp"
#include "gpu/backend.hpp"
#include "gpu/launch/sequence.hpp"
#include "gpu/transfer/transfer_tuning.hpp"
#include "ir/backend.hpp"

namespace pixweld::cuda {

class GpuExecutable final : public Executable {
public:
    /// `parts` is a partition of `chain`.
    GpuExecutable(Gpu& gpu, OpChain chain, std::vector<FusedKernel> parts, const TransferTuning& tuning = {});

    void run(std::span<const Task> tasks, const RunOptions& options) const override;

    // These two are as in gpu/backend.hpp.
    void run_with_rescue(std::span<const Task> tasks, const RunOptions& options, const Rescue& rescue) const;
    static void run_branches(std::span<const GpuExecutable* const> branches, std::span<const Task> tasks,
                             const RunOptions& options);

private:
    /// What stands in for the inputs that a kernel would overwrite before it has read them.
    struct Originals {
        std::vector<Task> tasks;
        std::vector<Scratch> on_device;
        std::vector<Buffer> on_host;
    };

    Originals save_originals(std::span<const Task> tasks, CUstream stream) const;
    bool fits_at_once(std::span<const Task> tasks) const;

    /// `tasks` has one for each branch, image after image. `rows_done`, unless it is empty, gets for each
    /// image the rows of its first output that are finished.
    void run_in_memory_batches(std::span<const OpChain* const> chains,
                               std::span<const Sequence* const> sequences, std::span<const Task> tasks,
                               const RunOptions& options, std::span<std::int64_t> rows_done = {}) const;

    Gpu& gpu_;
    OpChain chain_;
    bool works_in_place_;
    TransferTuning tuning_;
    Sequence sequence_;
    Launcher copier_;  ///< Of bytes.
};

}  // namespace pixweld::cuda
