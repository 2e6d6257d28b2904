// One file on its way through a batch, in bands of rows.
//
// A worker decodes a band and computes it while it is in that core's cache. Decoding and encoding go in
// order, and with several workers on a file its stages overlap: one decodes while others compute and one
// encodes. A worker waits until its band is written, so memory is a band or two for each.
// Under a filter, a band's input has the rows of its halo too. A file of frames is handed to a FrameJob.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <optional>

#include "files/discover/listing.hpp"
#include "files/policy/samples/clipping_guard.hpp"
#include "files/run/bands/band_reader.hpp"
#include "files/run/bands/banding.hpp"
#include "files/run/bands/page_source.hpp"
#include "files/run/batch.hpp"

namespace pixweld {

class FileJob {
public:
    FileJob(const Batch& batch, ListedFile& file);

    /// Counts a thread as one of the job's. It must then call `work`.
    void join() { ++workers_; }
    int workers() const { return workers_; }

    /// Processes bands until none is left to claim. The outcome goes into the listed file. Any number of
    /// threads may call this at once.
    void work(Worker& worker);

    /// Bytes of input that no worker has started on, or 0 if one more worker would not help.
    double unclaimed() const { return !failed_ && workers_ < max_workers_ ? unclaimed_.load() : 0; }

private:
    struct Band {
        std::size_t number = 0;
        std::size_t page = 0;
        Interval rows;
        bool on_gpu = false;
        int threads = 1;
        Task task;
        std::shared_ptr<const Buffer> held;  ///< The input, if it is not the worker's.

        // The result as the file stores it, and its mask. They lie in `closed` if the route has closing
        // stages.
        std::byte* pixels = nullptr;
        std::uint8_t* mask = nullptr;
        std::shared_ptr<Buffer> closed;
    };

    /// Returns whether the caller is to pass the file's frames.
    bool open(StageTimes& times);
    /// What the reader and the writer hold for a page.
    std::uint64_t codec_bytes(std::size_t page) const;
    /// Memory for the bands of a page counts this many times, as closing stages make a copy of each.
    int band_copies(std::size_t page) const { return conversion_->routes[page]->closing.empty() ? 1 : 2; }
    Banding banding_of(std::size_t page, bool for_gpu, std::uint64_t bytes) const;
    void ask_for_memory();
    void run_frames(StageTimes& times);
    std::unique_lock<std::mutex> await_decoding(StageTimes& times);
    std::optional<Band> decode(Worker& worker);
    void place(Band& band);
    void read(Band& band, Worker& worker);
    int threads_for(const Band& band) const;
    double share_of(const Band& band) const;
    void close(Band& band, StageTimes& times) const;
    void prepare(const Band& band, StageTimes& times);
    void encode(const Band& band, Worker& worker);
    void write(const Band& band, StageTimes& times);
    /// Turns what `action` throws into the failure of the file.
    void attempt(const std::function<void()>& action);
    std::string cause_of(const std::exception& error) const;
    void succeed();
    /// Returns false if the file had already failed.
    bool fail(const std::string& cause);
    void wake_all();

    const Batch& batch_;
    ListedFile& file_;
    MemoryGrant memory_;
    std::uint64_t allowance_ = 0;  ///< The part of that for codecs and bands.
    std::atomic<double> unclaimed_;
    std::atomic<int> workers_ = 0;
    std::atomic<int> max_workers_ = 1024;
    std::atomic<bool> failed_ = false;

    std::mutex decoding_;
    std::atomic<bool> abandoned_ = false;  ///< Ends a wait for input that is no longer wanted.
    std::optional<Output> output_;
    std::optional<FilePlan> conversion_;
    std::unique_ptr<FileObserver> observer_;
    std::optional<PageSource> source_;
    std::optional<ClippingGuard> guard_;
    std::optional<BandReader> reader_;
    std::atomic<Reader*> readable_ = nullptr;  ///< For those who do not have the lock.
    Band next_;
    std::optional<Banding> banding_;  ///< Of the last band.

    std::mutex encoding_;
    std::map<std::size_t, std::pair<Band, Worker*>> waiting_;  ///< Computed bands, by number.
    std::size_t turn_ = 0;
    bool writing_ = false;  ///< The thread that sets this has the writer to itself.
    std::unique_ptr<Writer> writer_;
    double reported_ = 0;
};

}  // namespace pixweld
