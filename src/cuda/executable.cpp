#include "cuda/executable.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/numbers.hpp"
#include "core/trace.hpp"

namespace pixweld::cuda {
namespace {

/// The most bytes that a call holds in transit, so that an image's size never decides whether it can run.
constexpr std::size_t transit_limit = std::size_t{64} << 20;
constexpr std::size_t transit_alignment = 256;

bool is_on_device(const Task& task) {
    return task.input.memory == Memory::device && task.output.memory == Memory::device;
}

template <class Data>
std::size_t transit_size(const BasicView<Data>& view) {
    return view.memory == Memory::device ? 0 : round_up(packed_size(view), transit_alignment);
}

/// Cuts the tasks into bands of rows, and gathers those into groups that fit in transit together.
std::vector<std::vector<Task>> group_for_transit(std::span<const Task> tasks) {
    std::vector<std::vector<Task>> groups(1);
    std::size_t filled = 0;
    for (const Task& task : tasks) {
        const std::int64_t rows =
            is_on_device(task)
                ? task.input.height
                : fitting<std::int64_t>(transit_limit, row_size(task.input) + row_size(task.output));
        for (std::int64_t first = 0; first < task.input.height; first += rows) {
            const Task band = task.rows(first, rows);
            const std::size_t size = transit_size(band.input) + transit_size(band.output);
            if (filled > 0 && filled + size > transit_limit) {
                groups.emplace_back();
                filled = 0;
            }
            groups.back().push_back(band);
            filled += size;
        }
    }
    return groups;
}

void copy_rows(const ConstView& source, const View& target) {
    for (std::int64_t y = 0; y < source.height; ++y) {
        std::memcpy(row_of(target, y), row_of(source, y), static_cast<std::size_t>(row_size(source)));
    }
}

/// The pooled memory that stands in for the host views of one group.
class Transit {
public:
    /// An image's packed copy on the GPU, and the pinned bytes that it is moved from or to.
    template <class Data>
    struct Leg {
        BasicView<Data> user;
        View pinned;  ///< Empty if the user's own bytes will do.
        View device;

        Data* host() const { return pinned.data != nullptr ? pinned.data : user.data; }
    };

    Transit(Gpu& gpu, std::span<const Task> tasks) {
        std::size_t device_size = 0;
        std::size_t pinned_size = 0;
        const auto count = [&](const auto& view) {
            device_size += transit_size(view);
            if (!is_direct(view)) pinned_size += transit_size(view);
        };
        for (const Task& task : tasks) {
            count(task.input);
            count(task.output);
        }
        if (device_size > 0) device_ = gpu.pool(Memory::device).take(device_size);
        if (pinned_size > 0) pinned_ = gpu.pool(Memory::pinned).take(pinned_size);
        next_device_ = device_.get();
        next_pinned_ = pinned_.get();
        for (const Task& task : tasks)
            on_device.push_back({place(task.input, uploads), place(task.output, downloads)});
    }

    std::vector<Task> on_device;
    std::vector<Leg<const void>> uploads;
    std::vector<Leg<void>> downloads;

private:
    template <class Data>
    static bool is_direct(const BasicView<Data>& view) {
        return view.memory == Memory::pinned && is_packed(view);
    }

    template <class Data>
    BasicView<Data> place(const BasicView<Data>& view, std::vector<Leg<Data>>& legs) {
        if (view.memory == Memory::device) return view;
        const auto take = [&](std::byte*& next, Memory memory) {
            return View{std::exchange(next, next + transit_size(view)),
                        view.width,
                        view.height,
                        view.format,
                        row_size(view),
                        memory};
        };
        legs.push_back({view, is_direct(view) ? View{} : take(next_pinned_, Memory::pinned),
                        take(next_device_, Memory::device)});
        const View& device = legs.back().device;
        return {device.data, device.width, device.height, device.format, device.pitch, device.memory};
    }

    MemoryPool::Lease device_;
    MemoryPool::Lease pinned_;
    std::byte* next_device_ = nullptr;
    std::byte* next_pinned_ = nullptr;
};

void pack(const Transit& transit) {
    const TraceRange range("pack");
    for (const auto& leg : transit.uploads) {
        if (leg.pinned.data != nullptr) copy_rows(leg.user, leg.pinned);
    }
}

void upload(const Transit& transit, CUstream stream) {
    const TraceRange range("upload");
    for (const auto& leg : transit.uploads) {
        driver().upload(device_pointer(leg.device.data), leg.host(), packed_size(leg.user), stream);
    }
}

void download(const Transit& transit, CUstream stream) {
    const TraceRange range("download");
    for (const auto& leg : transit.downloads) {
        driver().download(leg.host(), device_pointer(leg.device.data), packed_size(leg.user), stream);
    }
}

void unpack(const Transit& transit) {
    const TraceRange range("unpack");
    for (const auto& leg : transit.downloads) {
        if (leg.pinned.data != nullptr) copy_rows(leg.pinned, leg.user);
    }
}

}  // namespace

void GpuExecutable::run(std::span<const Task> tasks, const RunOptions& options) const {
    const ContextScope scope(gpu_.context());
    auto* const callers_stream = static_cast<CUstream>(options.stream);
    if (options.timing == nullptr && std::ranges::all_of(tasks, is_on_device)) {
        launcher_.enqueue(launcher_.plan(tasks), callers_stream);
        return;
    }

    // Device memory is ordered by the caller's stream, even the default one. Calls on host memory alone
    // each get a stream, so that those of different threads overlap.
    const bool ordered =
        callers_stream != nullptr || std::ranges::any_of(tasks, [](const Task& task) {
            return task.input.memory == Memory::device || task.output.memory == Memory::device;
        });
    // Packing an input reads it on the host, so whatever the caller has queued to fill it must be over.
    if (callers_stream != nullptr && !std::ranges::all_of(tasks, is_on_device))
        driver().wait_for_stream(callers_stream);
    gpu_.with_queue([&](const Queue& queue) {
        for (const std::vector<Task>& group : group_for_transit(tasks)) {
            run_and_wait(group, queue, ordered ? callers_stream : queue.stream, options.timing);
        }
    });
}

void GpuExecutable::run_and_wait(std::span<const Task> tasks, const Queue& queue, CUstream stream,
                                 Timing* timing) const {
    const Transit transit(gpu_, tasks);
    const Launcher::Launch launch = launcher_.plan(transit.on_device);
    pack(transit);
    try {
        std::unique_lock uninterrupted(submission_mutex(), std::defer_lock);
        if (timing != nullptr) uninterrupted.lock();
        queue.started.record(stream);
        upload(transit, stream);
        queue.uploaded.record(stream);
        launcher_.enqueue(launch, stream);
        queue.computed.record(stream);
        download(transit, stream);
        queue.downloaded.record(stream);
        if (timing != nullptr) uninterrupted.unlock();
        queue.downloaded.wait();
    } catch (...) {
        // What was queued must not outlive the buffers.
        driver().wait_for_stream.unchecked(stream);
        throw;
    }
    unpack(transit);
    if (timing == nullptr) return;
    timing->upload += queue.uploaded.milliseconds_since(queue.started);
    timing->compute += queue.computed.milliseconds_since(queue.uploaded);
    timing->download += queue.downloaded.milliseconds_since(queue.computed);
}

}  // namespace pixweld::cuda
