#include "gpu/launch/sequence.hpp"

#include "core/formats.hpp"
#include "core/numbers.hpp"
#include "ir/band_tasks.hpp"

namespace pixweld::cuda {
namespace {

constexpr std::ptrdiff_t buffer_row_alignment = 16;

View buffer_for(const OpChain& writer, const RowRange& stop, std::byte* data) {
    validate_size(stop.size.width, stop.size.height, writer.target_format().channels);
    View buffer =
        packed_view(data, {stop.size.width, stop.rows.size()}, writer.target_format(), Memory::device);
    buffer.pitch = round_up(buffer.pitch, buffer_row_alignment);
    return buffer;
}

std::size_t bytes_of(const View& buffer) { return static_cast<std::size_t>(buffer.pitch * buffer.height); }

}  // namespace

Sequence::Sequence(Gpu& gpu, std::vector<FusedKernel> parts) : gpu_(gpu) {
    if (parts.size() == 1) {
        if (std::optional<FusedKernel> shared = for_shared_launch(parts.front(), gpu.limits()))
            sharer_.emplace(gpu, std::move(*shared));
    }
    for (FusedKernel& part : parts) {
        const bool restores = part.config.engine == Engine::restore;
        if (part.config.takes_frames()) {
            launchers_.emplace_back(std::in_place_type<FrameLauncher>, gpu, std::move(part));
        } else {
            launchers_.emplace_back(std::in_place_type<Launcher>, gpu, std::move(part));
        }
        if (!restores)
            chains_.push_back(
                std::visit([](const auto& launcher) { return &launcher.part().chain; }, launchers_.back()));
    }
}

void Sequence::add_sizes(const Task& task, std::array<std::size_t, 2>& sizes) const {
    if (!has_buffers()) return;
    const std::vector<RowRange> stops = row_ranges(chains_, task);
    std::array<std::size_t, 2> largest{};
    for (std::size_t n = 0; n + 1 < chains_.size(); ++n)
        largest[n % 2] = std::max(largest[n % 2], bytes_of(buffer_for(*chains_[n], stops[n + 1], nullptr)));
    sizes = {sizes[0] + largest[0], sizes[1] + largest[1]};
}

std::size_t Sequence::buffer_bytes(const Task& task) const {
    std::array<std::size_t, 2> sizes{};
    add_sizes(task, sizes);
    return sizes[0] + sizes[1];
}

Launch Sequence::plan_part(std::size_t n, std::span<const Task> tasks) const {
    return std::visit([tasks](const auto& launcher) { return launcher.plan(tasks); }, launchers_[n]);
}

Sequence::Call Sequence::plan(std::span<const Task> tasks, CUstream stream) const {
    std::array<std::size_t, 2> sizes{};
    for (const Task& task : tasks) add_sizes(task, sizes);
    Call call{Scratch(gpu_.scratch(), sizes[0] + sizes[1], stream), {}};
    call.launches.reserve(launchers_.size());
    if (has_buffers()) {
        std::vector<std::vector<Task>> split(chains_.size());
        std::vector<std::size_t> taken(chains_.size());
        for (const Task& task : tasks) {
            const std::vector<RowRange> stops = row_ranges(chains_, task);
            ConstView source = task.input;
            for (std::size_t n = 0; n < chains_.size(); ++n) {
                View target = task.output;
                if (n + 1 < chains_.size()) {
                    target = buffer_for(*chains_[n], stops[n + 1],
                                        call.buffers.data() + n % 2 * sizes[0] + taken[n]);
                    taken[n] += bytes_of(target);
                }
                split[n].push_back(
                    task_between(*chains_[n], std::exchange(source, target), stops[n], target, stops[n + 1]));
            }
        }
        for (std::size_t n = 0; n < chains_.size(); ++n) call.launches.push_back(plan_part(n, split[n]));
    }
    // What is left goes straight from the input to the output: the only kernel, or the one that restores.
    while (call.launches.size() < launchers_.size())
        call.launches.push_back(plan_part(call.launches.size(), tasks));
    return call;
}

}  // namespace pixweld::cuda
