#include "gpu/driver/uploads.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace pixweld::cuda {
namespace {

// When a stream has more pending launches or bytes than this, the host waits for its oldest launch.
constexpr std::size_t max_pending_launches = 256;
constexpr std::size_t max_pending_bytes = 32 << 20;

}  // namespace

void Uploader::deliver(const Uploads& uploads, CUstream stream, const std::function<void()>& launch) {
    if (is_captured(stream)) {
        give_to_graph(uploads, stream);
        return launch();
    }
    const auto needs_tracking = [](const auto& upload) {
        return !upload->is_resident || !upload->has_arrived_;
    };
    if (std::ranges::any_of(uploads, needs_tracking)) reclaim();
    if (std::ranges::none_of(uploads, needs_tracking)) return launch();
    wait_for_room(stream);

    std::list<Pending> added(1);
    Pending& pending = added.front();
    std::ranges::copy_if(uploads, std::back_inserter(pending.uploads), needs_tracking);
    std::ranges::sort(pending.uploads);
    pending.uploads.erase(std::unique(pending.uploads.begin(), pending.uploads.end()), pending.uploads.end());
    for (const auto& upload : pending.uploads) pending.bytes += upload->capacity();
    try {
        enqueue_copies(pending, stream);
        launch();
        pending.finished.record(stream);
    } catch (...) {
        driver().wait_for_stream.unchecked(stream);
        throw;
    }
    const std::lock_guard lock(mutex_);
    Backlog& backlog = backlogs_[stream];
    backlog.bytes += pending.bytes;
    backlog.launches.splice(backlog.launches.end(), added);
}

/// Bytes that are still being copied on another stream are sent again, which is harmless as they are
/// identical.
void Uploader::enqueue_copies(Pending& pending, CUstream stream) {
    std::size_t size = 0;
    for (const auto& upload : pending.uploads) size += upload->has_arrived_ ? 0 : upload->capacity();
    if (size == 0) return;
    pending.staging = pinned_.take(std::bit_ceil(size));
    std::byte* next = pending.staging.get();
    for (const auto& upload : pending.uploads) {
        std::unique_lock lock(mutex_);
        const std::size_t count = upload->host_copy_.size();
        if (count == 0) continue;
        std::memcpy(next, upload->host_copy_.data(), count);
        lock.unlock();
        driver().upload(device_pointer(upload->data()), next, count, stream);
        next += count;
    }
}

/// The bytes are copied at once and on another stream, so that the graph holds no copy that every replay
/// would repeat.
void Uploader::give_to_graph(const Uploads& uploads, CUstream stream) {
    if (!std::ranges::all_of(uploads, [](const auto& upload) { return upload->has_arrived_.load(); })) {
        const std::lock_guard stalling(submission_mutex());
        const std::lock_guard lock(mutex_);
        if (!uncaptured_stream_) uncaptured_stream_.emplace();
        for (const auto& upload : uploads) {
            if (const std::vector<std::byte>& bytes = upload->host_copy_; !bytes.empty())
                driver().upload(device_pointer(upload->data()), bytes.data(), bytes.size(),
                                uncaptured_stream_->get());
        }
        driver().wait_for_stream(uncaptured_stream_->get());
        mark_arrived(uploads);
    }
    graphs_.keep(stream, {uploads.begin(), uploads.end()});
}

void Uploader::mark_arrived(const Uploads& uploads) {
    for (const auto& upload : uploads) {
        upload->has_arrived_ = true;
        upload->host_copy_ = std::vector<std::byte>();
    }
}

void Uploader::Backlog::move_oldest_to(std::list<Pending>& taken) {
    bytes -= launches.front().bytes;
    taken.splice(taken.end(), launches, launches.begin());
}

void Uploader::reclaim() {
    std::list<Pending> finished;  // Destroyed outside the lock.
    const std::lock_guard lock(mutex_);
    for (auto& [stream, backlog] : backlogs_) {
        while (!backlog.launches.empty() && backlog.launches.front().finished.has_happened()) {
            backlog.move_oldest_to(finished);
            mark_arrived(finished.back().uploads);
        }
    }
    std::erase_if(backlogs_, [](const auto& entry) { return entry.second.launches.empty(); });
}

void Uploader::wait_for_room(CUstream stream) {
    std::list<Pending> oldest;
    std::unique_lock lock(mutex_);
    while (backlogs_[stream].launches.size() >= max_pending_launches ||
           backlogs_[stream].bytes > max_pending_bytes) {
        backlogs_[stream].move_oldest_to(oldest);
        lock.unlock();
        oldest.back().finished.wait();
        lock.lock();
        mark_arrived(oldest.back().uploads);
    }
}

}  // namespace pixweld::cuda
