#include "gpu/transfer/executable.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "gpu/plan/partition.hpp"
#include "gpu/transfer/copy_compute_pipeline.hpp"
#include "ir/regions/band_tasks.hpp"

namespace pixweld::cuda {
namespace {

bool is_on_device(const Task& task) {
    return task.input.memory == Memory::device && task.output.memory == Memory::device;
}

bool touches_device(const Task& task) {
    return task.input.memory == Memory::device || task.output.memory == Memory::device;
}

bool is_in_place(const Task& task) { return task.input.data == task.output.data; }

/// Checks and synchronises the caller's stream for a call that waits for the GPU, because it has images in
/// host memory or is timed.
void prepare_to_wait(std::span<const Task> tasks, const RunOptions& options) {
    auto* const stream = static_cast<CUstream>(options.stream);
    const bool transfers = !std::ranges::all_of(tasks, is_on_device);
    if (!transfers && options.timing == nullptr) return;
    if (stream != nullptr || std::ranges::any_of(tasks, touches_device))
        refuse_capture(stream, transfers ? "a call on an image in host memory" : "a timed call");
    // The host may read an input itself, so any work that the caller has queued to fill it must have
    // finished.
    if (transfers && stream != nullptr) driver().wait_for_stream(stream);
}

}  // namespace

GpuExecutable::GpuExecutable(Gpu& gpu, OpChain chain, std::vector<FusedKernel> kernels,
                             const TransferTuning& tuning)
    : gpu_(gpu),
      chain_(std::move(chain)),
      works_in_place_(chain_.is_pointwise() && chain_.is_interleaved()),
      tuning_(tuning),
      sequence_(gpu, std::move(kernels)),
      copier_(make_launcher(gpu, partition(make_chain(SampleType::u8, 1, {}, SampleType::u8)).front())) {}

void GpuExecutable::run(std::span<const Task> tasks, const RunOptions& options) const {
    const ContextScope scope(gpu_.context());
    auto* const stream = static_cast<CUstream>(options.stream);
    prepare_to_wait(tasks, options);
    const Originals originals = save_originals(tasks, stream);
    if (!originals.tasks.empty()) tasks = originals.tasks;

    if (options.timing == nullptr && std::ranges::all_of(tasks, is_on_device) && fits_at_once(tasks)) {
        KernelSequence::Call call = sequence_.plan(tasks, stream);
        for (Launch& launch : call.launches) launch.enqueue(gpu_, stream);
        return;
    }
    run_in_memory_batches(std::array{&chain_}, std::array{&sequence_}, tasks, options);
}

void GpuExecutable::run_with_rescue(std::span<const Task> tasks, const RunOptions& options,
                                    const Rescue& rescue) const {
    Originals originals;
    std::vector<std::int64_t> rows_done(tasks.size());
    try {
        const ContextScope scope(gpu_.context());
        prepare_to_wait(tasks, options);
        originals = save_originals(tasks, nullptr);
        if (!originals.tasks.empty()) tasks = originals.tasks;
        run_in_memory_batches(std::array{&chain_}, std::array{&sequence_}, tasks, options, rows_done);
    } catch (const InputLost&) {
        throw;
    } catch (const DeviceError& error) {
        // The batch that failed has restored its inputs. An image that earlier batches have partly
        // overwritten either needs none of those rows again, or is read from its saved original.
        std::vector<Task> remaining;
        for (std::size_t n = 0; n < tasks.size(); ++n) {
            if (const std::int64_t rows = tasks[n].output.height - rows_done[n]; rows > 0)
                remaining.push_back(rows_done[n] == 0 ? tasks[n]
                                                      : band_of(chain_, tasks[n], rows_done[n], rows));
        }
        rescue(error, remaining);
    }
}

void GpuExecutable::run_branches(std::span<const GpuExecutable* const> branches, std::span<const Task> tasks,
                                 const RunOptions& options) {
    std::vector<const OpChain*> chains;
    std::vector<const KernelSequence*> sequences;
    chains.reserve(branches.size());
    sequences.reserve(branches.size());
    for (const GpuExecutable* branch : branches) {
        chains.push_back(&branch->chain_);
        sequences.push_back(&branch->sequence_);
    }
    const ContextScope scope(branches[0]->gpu_.context());
    prepare_to_wait(tasks, options);
    branches[0]->run_in_memory_batches(chains, sequences, tasks, options);
}

GpuExecutable::Originals GpuExecutable::save_originals(std::span<const Task> tasks, CUstream stream) const {
    Originals originals;
    if (works_in_place_ || std::ranges::none_of(tasks, is_in_place)) return originals;
    originals.tasks.assign(tasks.begin(), tasks.end());
    std::vector<Task> device_copies;
    for (Task& task : originals.tasks) {
        if (!is_in_place(task)) continue;
        const std::size_t size = contiguous_size(task.input);
        if (task.input.memory == Memory::device) {
            const View copy = contiguous_like(
                task.input, originals.on_device.emplace_back(gpu_.scratch(), size, stream).data(),
                Memory::device);
            for (int n = 0; n < plane_count(copy.format); ++n)
                device_copies.push_back({plane_of(task.input, n), plane_of(copy, n)});
            task.input = copy;
        } else if (ImageWork(std::array{&chain_}, std::array{&sequence_}, {&task, 1}, tuning_).batch_count() >
                   1) {
            // If one memory batch holds the whole image, its copy on the GPU serves as the original.
            const View copy =
                contiguous_like(task.input, originals.on_host.emplace_back(size).data(), Memory::host);
            copy_rows(std::exchange(task.input, copy), copy);
        }
    }
    if (!device_copies.empty()) copier_->plan(device_copies).enqueue(gpu_, stream);
    return originals;
}

bool GpuExecutable::fits_at_once(std::span<const Task> tasks) const {
    if (!sequence_.has_buffers()) return true;
    double bytes = 0;
    for (const Task& task : tasks) bytes += static_cast<double>(sequence_.buffer_bytes(task));
    return bytes <= tuning_.buffer_limit;
}

void GpuExecutable::run_in_memory_batches(std::span<const OpChain* const> chains,
                                          std::span<const KernelSequence* const> sequences,
                                          std::span<const Task> tasks, const RunOptions& options,
                                          std::span<std::int64_t> rows_done) const {
    auto* const stream = static_cast<CUstream>(options.stream);
    std::vector<ImageWork> images;
    images.reserve(tasks.size() / chains.size());
    for (std::size_t n = 0; n < tasks.size(); n += chains.size())
        images.emplace_back(chains, sequences, tasks.subspan(n, chains.size()), tuning_);
    const std::vector<MemoryBatch> batches = in_memory_batches(images);

    if (options.timing == nullptr && std::ranges::all_of(tasks, is_on_device)) {
        // With nothing to transfer, a memory batch is a single chunk.
        for (const MemoryBatch& batch : batches)
            BranchLaunches(gpu_, sequences,
                           TransferPlan(gpu_, batch, tuning_, /*overlap=*/false).chunks()[0].tasks, stream)
                .enqueue();
        return;
    }
    gpu_.with_streams([&](CallStreams& streams) {
        const CopyComputePipeline pipeline(gpu_, streams, sequences, tuning_, options);
        // Access to images in device memory must be ordered after the caller's stream, even if that is the
        // default one.
        if (std::ranges::any_of(tasks, touches_device)) pipeline.follow(stream);
        for (const MemoryBatch& batch : batches) {
            pipeline.run(batch);
            if (rows_done.empty()) continue;
            for (const auto& [image, stretch] : batch)
                rows_done[image - images.data()] = image->output_rows(0, stretch).end;
        }
    });
}

}  // namespace pixweld::cuda
