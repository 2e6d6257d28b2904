#include "cuda/sequence.hpp"

#include "core/formats.hpp"
#include "core/numbers.hpp"
#include "plan/route.hpp"

namespace pixweld::cuda {
namespace {

constexpr std::ptrdiff_t buffer_row_alignment = 16;

View buffer_for(const Kernel& writer, const Stop& stop, std::byte* data) {
    validate_size(stop.size.width, stop.size.height, writer.target_format().channels);
    View buffer =
        packed_view(data, {stop.size.width, stop.rows.size()}, writer.target_format(), Memory::device);
    buffer.pitch = round_up(buffer.pitch, buffer_row_alignment);
    return buffer;
}

std::size_t bytes_of(const View& buffer) { return static_cast<std::size_t>(buffer.pitch * buffer.height); }

}  // namespace

Sequence::Sequence(Gpu& gpu, std::vector<Part> parts) : gpu_(gpu) {
    if (parts.size() == 1) {
        if (std::optional<Part> shared = for_shared_launch(parts.front(), gpu.machine()))
            sharer_.emplace(gpu, std::move(*shared));
    }
    for (Part& part : parts) {
        const bool restores = part.layout.engine == Engine::restore;
        if (part.layout.takes_frames()) {
            launchers_.emplace_back(std::in_place_type<FrameLauncher>, gpu, std::move(part));
        } else {
            launchers_.emplace_back(std::in_place_type<Launcher>, gpu, std::move(part));
        }
        if (!restores)
            kernels_.push_back(
                std::visit([](const auto& launcher) { return &launcher.part().kernel; }, launchers_.back()));
    }
}

void Sequence::add_sizes(const Task& task, std::array<std::size_t, 2>& sizes) const {
    if (!has_buffers()) return;
    const std::vector<Stop> stops = route(kernels_, task);
    std::array<std::size_t, 2> largest{};
    for (std::size_t n = 0; n + 1 < kernels_.size(); ++n)
        largest[n % 2] = std::max(largest[n % 2], bytes_of(buffer_for(*kernels_[n], stops[n + 1], nullptr)));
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
        std::vector<std::vector<Task>> legs(kernels_.size());
        std::vector<std::size_t> taken(kernels_.size());
        for (const Task& task : tasks) {
            const std::vector<Stop> stops = route(kernels_, task);
            ConstView source = task.input;
            for (std::size_t n = 0; n < kernels_.size(); ++n) {
                View target = task.output;
                if (n + 1 < kernels_.size()) {
                    target = buffer_for(*kernels_[n], stops[n + 1],
                                        call.buffers.data() + n % 2 * sizes[0] + taken[n]);
                    taken[n] += bytes_of(target);
                }
                legs[n].push_back(
                    leg(*kernels_[n], std::exchange(source, target), stops[n], target, stops[n + 1]));
            }
        }
        for (std::size_t n = 0; n < kernels_.size(); ++n) call.launches.push_back(plan_part(n, legs[n]));
    }
    // What is left goes straight from the input to the output: the only kernel, or the one that restores.
    while (call.launches.size() < launchers_.size())
        call.launches.push_back(plan_part(call.launches.size(), tasks));
    return call;
}

}  // namespace pixweld::cuda
