// Runs a chain on a GPU, for images in any kind of memory. Images that would take too much device memory are
// processed in bands. A call on device memory only queues its work, unless it is timed. Any other call waits
// for its results. An executable is safe to use from many threads at once.
#pragma once

#include "core/buffer.hpp"
#include "gpu/backend.hpp"
#include "gpu/launch/kernel_sequence.hpp"
#include "gpu/transfer/transfer_tuning.hpp"
#include "ir/backend.hpp"

namespace pixweld::cuda {

class GpuExecutable final : public Executable {
public:
    /// `kernels` must be a partition of `chain`.
    GpuExecutable(Gpu& gpu, OpChain chain, std::vector<FusedKernel> kernels,
                  const TransferTuning& tuning = {});

    void run(std::span<const Task> tasks, const RunOptions& options) const override;

    // These implement `run_with_rescue` of gpu/backend.hpp, and Backend::run_branches.
    void run_with_rescue(std::span<const Task> tasks, const RunOptions& options, const Rescue& rescue) const;
    static void run_branches(std::span<const GpuExecutable* const> branches, std::span<const Task> tasks,
                             const RunOptions& options);

private:
    /// Copies of the inputs that a kernel working in place would overwrite before it has read them, and tasks
    /// that read those copies instead.
    struct Originals {
        std::vector<Task> tasks;
        std::vector<Scratch> on_device;
        std::vector<Buffer> on_host;
    };

    Originals save_originals(std::span<const Task> tasks, CUstream stream) const;
    /// Whether the buffers between the kernels, for all `tasks` together, are within the tuning's limit.
    bool fits_at_once(std::span<const Task> tasks) const;

    /// `tasks` has one task for each branch, image after image. Unless `rows_done` is empty, it receives for
    /// each image how many rows of its first output are finished.
    void run_in_memory_batches(std::span<const OpChain* const> chains,
                               std::span<const KernelSequence* const> sequences, std::span<const Task> tasks,
                               const RunOptions& options, std::span<std::int64_t> rows_done = {}) const;

    Gpu& gpu_;
    OpChain chain_;
    bool works_in_place_;
    TransferTuning tuning_;
    KernelSequence sequence_;
    std::unique_ptr<const Launcher> copier_;  ///< Copies bytes from device memory to device memory.
};

}  // namespace pixweld::cuda
