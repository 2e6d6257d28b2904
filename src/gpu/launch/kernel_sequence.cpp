#include "gpu/launch/kernel_sequence.hpp"

#include "core/formats.hpp"
#include "core/numbers.hpp"
#include "gpu/plan/partition.hpp"
#include "ir/regions/band_tasks.hpp"

namespace pixweld::cuda {
namespace {

constexpr std::ptrdiff_t buffer_row_alignment = 16;

/// The view at `data` of the rows `range` of the image that `writer` produces.
View buffer_for(const OpChain& writer, const RowRange& range, std::byte* data) {
    validate_size(range.size.width, range.size.height, writer.target_format().channels);
    View buffer =
        contiguous_view(data, {range.size.width, range.rows.size()}, writer.target_format(), Memory::device);
    buffer.pitch = round_up(buffer.pitch, buffer_row_alignment);
    return buffer;
}

std::size_t bytes_of(const View& buffer) { return static_cast<std::size_t>(buffer.pitch * buffer.height); }

}  // namespace

KernelSequence::KernelSequence(Gpu& gpu, std::vector<FusedKernel> kernels) : gpu_(gpu) {
    if (kernels.size() == 1) {
        if (std::optional<FusedKernel> shared = for_multi_output(kernels.front(), gpu.limits()))
            multi_output_launcher_ = make_launcher(gpu, std::move(*shared));
    }
    for (FusedKernel& kernel : kernels) {
        const FusedKernel& added = launchers_.emplace_back(make_launcher(gpu, std::move(kernel)))->kernel();
        if (!added.engine().reads_original_input()) chains_.push_back(&added.chain);
    }
}

void KernelSequence::add_sizes(const Task& task, std::array<std::size_t, 2>& sizes) const {
    if (!has_buffers()) return;
    const std::vector<RowRange> ranges = row_ranges(chains_, task);
    std::array<std::size_t, 2> largest{};
    for (std::size_t n = 0; n + 1 < chains_.size(); ++n)
        largest[n % 2] = std::max(largest[n % 2], bytes_of(buffer_for(*chains_[n], ranges[n + 1], nullptr)));
    sizes = {sizes[0] + largest[0], sizes[1] + largest[1]};
}

std::size_t KernelSequence::buffer_bytes(const Task& task) const {
    std::array<std::size_t, 2> sizes{};
    add_sizes(task, sizes);
    return sizes[0] + sizes[1];
}

KernelSequence::Call KernelSequence::plan(std::span<const Task> tasks, CUstream stream) const {
    std::array<std::size_t, 2> sizes{};
    for (const Task& task : tasks) add_sizes(task, sizes);
    Call call{Scratch(gpu_.scratch(), sizes[0] + sizes[1], stream), {}};
    call.launches.reserve(launchers_.size());
    if (has_buffers()) {
        std::vector<std::vector<Task>> split(chains_.size());
        std::vector<std::size_t> taken(chains_.size());
        for (const Task& task : tasks) {
            const std::vector<RowRange> ranges = row_ranges(chains_, task);
            ConstView source = task.input;
            for (std::size_t n = 0; n < chains_.size(); ++n) {
                View target = task.output;
                if (n + 1 < chains_.size()) {
                    target = buffer_for(*chains_[n], ranges[n + 1],
                                        call.buffers.data() + n % 2 * sizes[0] + taken[n]);
                    taken[n] += bytes_of(target);
                }
                split[n].push_back(task_between(*chains_[n], std::exchange(source, target), ranges[n], target,
                                                ranges[n + 1]));
            }
        }
        for (std::size_t n = 0; n < chains_.size(); ++n)
            call.launches.push_back(launchers_[n]->plan(split[n]));
    }
    // Any remaining kernel goes straight from the input to the output. It is the only one, or the one that
    // restores.
    while (call.launches.size() < launchers_.size())
        call.launches.push_back(launchers_[call.launches.size()]->plan(tasks));
    return call;
}

}  // namespace pixweld::cuda
