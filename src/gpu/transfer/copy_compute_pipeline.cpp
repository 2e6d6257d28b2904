#include "gpu/transfer/copy_compute_pipeline.hpp"

#include <fmt/format.h>

#include "core/buffer.hpp"
#include "core/trace.hpp"
#include "cpu/backend.hpp"
#include "gpu/backend.hpp"
#include "platform/thread_pool.hpp"

namespace pixweld::cuda {
namespace {

void enqueue_bytes(const Transfer& transfer, CUstream stream) {
    const auto& [from, to] = transfer;
    if (to.memory == Memory::device) {
        driver().upload(device_pointer(to.data), from.data, packed_size(from), stream);
    } else {
        driver().download(to.data, device_pointer(from.data), packed_size(from), stream);
    }
}

void enqueue_padded_plane(const Transfer& plane, CUstream stream) {
    const auto& [from, to] = plane;
    CUDA_MEMCPY2D copy{.srcPitch = static_cast<std::size_t>(from.pitch),
                       .dstPitch = static_cast<std::size_t>(to.pitch),
                       .WidthInBytes = static_cast<std::size_t>(from.width),
                       .Height = static_cast<std::size_t>(from.height)};
    if (to.memory == Memory::device) {
        copy.srcMemoryType = CU_MEMORYTYPE_HOST;
        copy.srcHost = from.data;
        copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;
        copy.dstDevice = device_pointer(to.data);
    } else {
        copy.srcMemoryType = CU_MEMORYTYPE_DEVICE;
        copy.srcDevice = device_pointer(from.data);
        copy.dstMemoryType = CU_MEMORYTYPE_HOST;
        copy.dstHost = to.data;
    }
    driver().copy_pitched(&copy, stream);
}

void enqueue_transfers(std::span<const Transfer> transfers, const char* name, CUstream stream) {
    const TraceRange range(name);
    const auto is_one_run = [](const Transfer& transfer) {
        return is_packed(transfer.from) && is_packed(transfer.to);
    };
    for (const Transfer& transfer : transfers) {
        if (is_one_run(transfer)) {
            enqueue_bytes(transfer, stream);
            continue;
        }
        for (int n = 0; n < plane_count(transfer.from.format); ++n) {
            const Transfer plane{plane_of(transfer.from, n), plane_of(transfer.to, n)};
            is_one_run(plane) ? enqueue_bytes(plane, stream) : enqueue_padded_plane(plane, stream);
        }
    }
}

}  // namespace

void CopyComputePipeline::run(const MemoryBatch& load) const {
    const bool overlap = options_.timing == nullptr;
    TransferPlan transit(gpu_, load, tuning_, overlap);
    last_download_ = nullptr;
    try {
        for (std::span<TransferChunk> waves = transit.waves(); !waves.empty();) {
            Staging staging(gpu_, overlap ? waves : waves.first(1), tuning_);
            run_staged(staging, waves.first(staging.wave_count()));
            waves = waves.subspan(staging.wave_count());
        }
    } catch (const DeviceError& error) {
        try {
            if (last_download_ != nullptr) undo({transit.waves().data(), last_download_ + 1});
        } catch (const DeviceError&) {
            throw InputLost(fmt::format("{}; the input may be overwritten in part", error.what()));
        }
        throw;
    }
}

/// A row is uploaded no later than the wave that overwrites it, and its copy on the GPU is never changed.
/// This allocates nothing from the driver, since an allocation may be what has failed.
void CopyComputePipeline::undo(std::span<const TransferChunk> waves) const {
    Buffer buffer;
    for (const TransferChunk& wave : waves) {
        for (const auto& [on_gpu, original] : wave.undoings) {
            const View copy = packed_like(on_gpu, buffer.reserve(packed_size(on_gpu)), Memory::host);
            enqueue_transfers(std::array{Transfer{on_gpu, copy}}, "download", queue_.first.get());
            driver().wait_for_stream(queue_.first.get());
            copy_rows(copy, original);
        }
    }
}

void CopyComputePipeline::download(const TransferChunk& wave, CUstream stream) const {
    if (!wave.downloads.empty()) last_download_ = &wave;
    enqueue_transfers(wave.downloads, "download", stream);
}

CopyComputePipeline::Streams CopyComputePipeline::streams_for(std::size_t waves) const {
    if (waves == 1) return {queue_.first.get(), queue_.first.get(), queue_.first.get()};
    if (!queue_.second) queue_.second.emplace();
    if (!queue_.third) queue_.third.emplace();
    return {queue_.first.get(), queue_.second->get(), queue_.third->get()};
}

/// A wait holds what the event stood for when it was queued, so one event serves all.
void CopyComputePipeline::hand_over(CUstream from, CUstream to) const {
    if (from == to) return;
    queue_.handover.record(from);
    driver().hold_stream(to, queue_.handover.get(), CU_EVENT_WAIT_DEFAULT);
}

void CopyComputePipeline::run_staged(Staging& staging, std::span<const TransferChunk> waves) const {
    const Streams streams = streams_for(waves.size());
    const auto drain = [&](const auto& wait) {
        wait(streams.upload);
        if (streams.compute == streams.upload) return;
        wait(streams.compute);
        wait(streams.download);
    };
    while (queue_.arrivals.size() < waves.size()) queue_.arrivals.emplace_back(CU_EVENT_DISABLE_TIMING);
    try {
        staging.run(
            platform::thread_count(options_.threads),
            [&](std::size_t n) {
                const ContextScope scope(gpu_.context());
                options_.timing == nullptr ? submit(waves[n], streams)
                                           : submit_timed(waves[n], streams.upload);
                if (staging.awaits(n)) queue_.arrivals[n].record(streams.download);
            },
            [&](std::size_t n) {
                const ContextScope scope(gpu_.context());
                queue_.arrivals[n].wait();
            });
        drain(driver().wait_for_stream);
    } catch (...) {
        // What was queued must not outlive the buffers.
        drain([](CUstream stream) { driver().wait_for_stream.unchecked(stream); });
        throw;
    }
    if (Timing* timing = options_.timing) {
        timing->upload += queue_.uploaded.milliseconds_since(queue_.started);
        timing->compute += queue_.computed.milliseconds_since(queue_.uploaded);
        timing->download += queue_.downloaded.milliseconds_since(queue_.computed);
    }
}

void CopyComputePipeline::submit(const TransferChunk& wave, const Streams& streams) const {
    enqueue_transfers(wave.uploads, "upload", streams.upload);
    if (!wave.tasks.empty()) {
        hand_over(streams.upload, streams.compute);
        Work(gpu_, branches_, wave.tasks, streams.compute).enqueue();
    }
    if (wave.downloads.empty()) return;
    hand_over(streams.compute, streams.download);
    download(wave, streams.download);
}

void CopyComputePipeline::submit_timed(const TransferChunk& wave, CUstream stream) const {
    Work work(gpu_, branches_, wave.tasks, stream);
    const std::lock_guard uninterrupted(submission_mutex());
    queue_.started.record(stream);
    enqueue_transfers(wave.uploads, "upload", stream);
    queue_.uploaded.record(stream);
    work.enqueue();
    queue_.computed.record(stream);
    download(wave, stream);
    queue_.downloaded.record(stream);
}

}  // namespace pixweld::cuda
