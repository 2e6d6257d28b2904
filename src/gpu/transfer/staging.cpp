#include "gpu/transfer/staging.hpp"

#include <algorithm>
#include <utility>

#include "core/numbers.hpp"
#include "core/trace.hpp"
#include "platform/thread_pool.hpp"

namespace pixweld::cuda {
namespace {

constexpr std::size_t staging_alignment = 256;

/// The pinned memory needed to stage `host`, or 0 if the GPU can copy its rows directly.
std::size_t staged_size(const ConstView& host, const Gpu& gpu, const TransferTuning& tuning) {
    bool direct = host.memory == Memory::pinned;
    for (int n = 0; direct && n < plane_count(host.format); ++n) {
        const ConstView plane = plane_of(host, n);
        direct = is_contiguous(plane) || (plane.width >= tuning.shortest_direct_row && plane.pitch > 0 &&
                                          plane.pitch <= gpu.max_pitch());
    }
    return direct ? 0 : round_up(contiguous_size(host), staging_alignment);
}

}  // namespace

Staging::Staging(Gpu& gpu, std::span<TransferChunk> chunks, const TransferTuning& tuning) {
    std::size_t size = 0;
    for (const TransferChunk& chunk : chunks) {
        std::size_t more = 0;
        for (const Transfer& upload : chunk.uploads) more += staged_size(upload.from, gpu, tuning);
        for (const Transfer& download : chunk.downloads) more += staged_size(download.to, gpu, tuning);
        if (size > 0 && static_cast<double>(size + more) > tuning.staging_limit) break;
        size += more;
        pieces_to_pack_.push_back(0);
    }
    awaited_.resize(chunk_count());
    if (size == 0) return;
    memory_ = gpu.pool(Memory::pinned).take(size);
    useful_threads_ = static_cast<int>(std::clamp<double>(
        static_cast<double>(size) / (2 * tuning.staging_piece), 1, tuning.most_staging_threads));

    std::byte* next = memory_.get();
    const auto pinned_copy = [&](const ConstView& host) {
        const std::size_t bytes = staged_size(host, gpu, tuning);
        return bytes == 0 ? View{} : contiguous_like(host, std::exchange(next, next + bytes), Memory::pinned);
    };
    const auto add = [&](std::vector<Piece>& pieces, const Transfer& transfer, std::size_t chunk) {
        const std::int64_t rows = transfer.piece_rows(tuning.staging_piece);
        for (std::int64_t first = 0; first < transfer.from.height; first += rows)
            pieces.push_back({transfer.rows(first, rows), chunk});
    };
    for (std::size_t n = 0; n < chunk_count(); ++n) {
        for (Transfer& upload : chunks[n].uploads) {
            if (const View pinned = pinned_copy(upload.from); pinned.data != nullptr)
                add(packing_, {std::exchange(upload.from, pinned), pinned}, n);
        }
        for (Transfer& download : chunks[n].downloads) {
            if (const View pinned = pinned_copy(download.to); pinned.data != nullptr)
                add(unpacking_, {pinned, std::exchange(download.to, pinned)}, n);
        }
    }
    for (const Piece& piece : packing_) ++pieces_to_pack_[piece.chunk];
    for (const Piece& piece : unpacking_) awaited_[piece.chunk] = true;
}

void Staging::run(int threads, const std::function<void(std::size_t)>& submit,
                  const std::function<void(std::size_t)>& await) {
    {
        std::unique_lock lock(mutex_);
        submit_ready(lock, submit);
    }
    // Pieces are taken in order. So when a thread waits for a chunk, other threads are already packing all
    // that the chunk still lacks.
    platform::parallel_for(
        packing_.size() + unpacking_.size(), std::min(threads, useful_threads_), [&](std::size_t n) {
            const bool packs = n < packing_.size();
            const auto& [transfer, chunk] = packs ? packing_[n] : unpacking_[n - packing_.size()];
            try {
                if (!packs && !wait_for_downloads(chunk, await)) return;
                {
                    const TraceRange range(packs ? "pack" : "unpack");
                    copy_rows(transfer.from, transfer.to);
                }
                if (!packs) return;
                std::unique_lock lock(mutex_);
                --pieces_to_pack_[chunk];
                submit_ready(lock, submit);
            } catch (...) {
                const std::lock_guard lock(mutex_);
                failed_ = true;
                progress_.notify_all();
                throw;
            }
        });
}

/// Submits the chunks that are fully packed, unless another thread is already submitting and so will get to
/// them.
void Staging::submit_ready(std::unique_lock<std::mutex>& lock,
                           const std::function<void(std::size_t)>& submit) {
    if (std::exchange(submitting_, true)) return;
    while (submitted_ < chunk_count() && pieces_to_pack_[submitted_] == 0) {
        lock.unlock();
        submit(submitted_);
        lock.lock();
        ++submitted_;
        if (!awaiting_) progress_.notify_one();
    }
    submitting_ = false;
}

/// Waits until the chunk's downloads are complete. One thread waits in the driver, which spins, and the
/// others sleep. Returns false if the call has failed.
bool Staging::wait_for_downloads(std::size_t chunk, const std::function<void(std::size_t)>& await) {
    std::unique_lock lock(mutex_);
    while (arrived_ <= chunk && !failed_) {
        if (awaiting_ || arrived_ == submitted_) {
            progress_.wait(lock);
            continue;
        }
        awaiting_ = true;
        lock.unlock();
        if (awaited_[arrived_]) await(arrived_);
        lock.lock();
        awaiting_ = false;
        ++arrived_;
        progress_.notify_all();
    }
    return !failed_;
}

}  // namespace pixweld::cuda
