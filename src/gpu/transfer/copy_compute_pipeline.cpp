#include "gpu/transfer/copy_compute_pipeline.hpp"

#include <fmt/format.h>

#include "core/buffer.hpp"
#include "core/trace.hpp"
#include "gpu/backend.hpp"
#include "platform/thread_pool.hpp"

namespace pixweld::cuda {
namespace {

void enqueue_bytes(const Transfer& transfer, CUstream stream) {
    const auto& [from, to] = transfer;
    if (to.memory == Memory::device) {
        driver().upload(device_pointer(to.data), from.data, contiguous_size(from), stream);
    } else {
        driver().download(to.data, device_pointer(from.data), contiguous_size(from), stream);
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
    const auto is_one_block = [](const Transfer& transfer) {
        return is_contiguous(transfer.from) && is_contiguous(transfer.to);
    };
    for (const Transfer& transfer : transfers) {
        if (is_one_block(transfer)) {
            enqueue_bytes(transfer, stream);
            continue;
        }
        for (int n = 0; n < plane_count(transfer.from.format); ++n) {
            const Transfer plane{plane_of(transfer.from, n), plane_of(transfer.to, n)};
            is_one_block(plane) ? enqueue_bytes(plane, stream) : enqueue_padded_plane(plane, stream);
        }
    }
}

}  // namespace

void CopyComputePipeline::run(const MemoryBatch& batch) const {
    const bool overlap = options_.timing == nullptr;
    TransferPlan plan(gpu_, batch, tuning_, overlap);
    last_download_ = nullptr;
    try {
        for (std::span<TransferChunk> chunks = plan.chunks(); !chunks.empty();) {
            Staging staging(gpu_, overlap ? chunks : chunks.first(1), tuning_);
            run_staged(staging, chunks.first(staging.chunk_count()));
            chunks = chunks.subspan(staging.chunk_count());
        }
    } catch (const DeviceError& error) {
        try {
            if (last_download_ != nullptr) undo({plan.chunks().data(), last_download_ + 1});
        } catch (const DeviceError&) {
            throw InputLost(fmt::format("{}; the input may be overwritten in part", error.what()));
        }
        throw;
    }
}

/// Restores the host inputs that `chunks` have overwritten. That is possible because a row is uploaded no
/// later than the chunk that overwrites it, and its copy on the GPU never changes. This allocates nothing
/// from the driver, since an allocation may be what has failed.
void CopyComputePipeline::undo(std::span<const TransferChunk> chunks) const {
    Buffer buffer;
    for (const TransferChunk& chunk : chunks) {
        for (const auto& [on_gpu, original] : chunk.restorations) {
            const View copy = contiguous_like(on_gpu, buffer.reserve(contiguous_size(on_gpu)), Memory::host);
            enqueue_transfers(std::array{Transfer{on_gpu, copy}}, "download", call_streams_.first.get());
            driver().wait_for_stream(call_streams_.first.get());
            copy_rows(copy, original);
        }
    }
}

void CopyComputePipeline::download(const TransferChunk& chunk, CUstream stream) const {
    if (!chunk.downloads.empty()) last_download_ = &chunk;
    enqueue_transfers(chunk.downloads, "download", stream);
}

CopyComputePipeline::ChunkStreams CopyComputePipeline::streams_for(std::size_t chunks) const {
    if (chunks == 1) return {call_streams_.first.get(), call_streams_.first.get(), call_streams_.first.get()};
    if (!call_streams_.second) call_streams_.second.emplace();
    if (!call_streams_.third) call_streams_.third.emplace();
    return {call_streams_.first.get(), call_streams_.second->get(), call_streams_.third->get()};
}

/// Makes `to` wait for the work that is queued on `from`. One event serves all calls, since a wait refers to
/// the event as it was recorded when the wait was queued.
void CopyComputePipeline::order_streams(CUstream from, CUstream to) const {
    if (from == to) return;
    call_streams_.handover.record(from);
    driver().stream_wait_event(to, call_streams_.handover.get(), CU_EVENT_WAIT_DEFAULT);
}

void CopyComputePipeline::run_staged(Staging& staging, std::span<const TransferChunk> chunks) const {
    const ChunkStreams streams = streams_for(chunks.size());
    const auto drain = [&](const auto& wait) {
        wait(streams.upload);
        if (streams.compute == streams.upload) return;
        wait(streams.compute);
        wait(streams.download);
    };
    while (call_streams_.arrivals.size() < chunks.size())
        call_streams_.arrivals.emplace_back(CU_EVENT_DISABLE_TIMING);
    try {
        staging.run(
            platform::thread_count(options_.threads),
            [&](std::size_t n) {
                const ContextScope scope(gpu_.context());
                options_.timing == nullptr ? submit(chunks[n], streams)
                                           : submit_timed(chunks[n], streams.upload);
                if (staging.awaits(n)) call_streams_.arrivals[n].record(streams.download);
            },
            [&](std::size_t n) {
                const ContextScope scope(gpu_.context());
                call_streams_.arrivals[n].wait();
            });
        drain(driver().wait_for_stream);
    } catch (...) {
        // The queued work must finish before its buffers are freed.
        drain([](CUstream stream) { driver().wait_for_stream.unchecked(stream); });
        throw;
    }
    if (Timing* timing = options_.timing) {
        timing->upload += call_streams_.uploaded.milliseconds_since(call_streams_.started);
        timing->compute += call_streams_.computed.milliseconds_since(call_streams_.uploaded);
        timing->download += call_streams_.downloaded.milliseconds_since(call_streams_.computed);
    }
}

void CopyComputePipeline::submit(const TransferChunk& chunk, const ChunkStreams& streams) const {
    enqueue_transfers(chunk.uploads, "upload", streams.upload);
    if (!chunk.tasks.empty()) {
        order_streams(streams.upload, streams.compute);
        BranchLaunches(gpu_, branches_, chunk.tasks, streams.compute).enqueue();
    }
    if (chunk.downloads.empty()) return;
    order_streams(streams.compute, streams.download);
    download(chunk, streams.download);
}

void CopyComputePipeline::submit_timed(const TransferChunk& chunk, CUstream stream) const {
    BranchLaunches work(gpu_, branches_, chunk.tasks, stream);
    const std::lock_guard uninterrupted(submission_mutex());
    call_streams_.started.record(stream);
    enqueue_transfers(chunk.uploads, "upload", stream);
    call_streams_.uploaded.record(stream);
    work.enqueue();
    call_streams_.computed.record(stream);
    download(chunk, stream);
    call_streams_.downloaded.record(stream);
}

}  // namespace pixweld::cuda
