// Processes one file of a batch, in bands of rows.
//
// A worker decodes a band, and computes it while it is still in that core's cache. Decoding and encoding are
// sequential, but with several workers on a file they overlap: one worker decodes while others compute and
// one encodes. Each worker waits until its band is written, so it holds only a band or two in memory. If the
// pipeline has a stencil, a band's input includes the halo rows. Video is handed to `process_frames`.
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

    /// Registers the calling thread as a worker of this job. The thread must then call `work`.
    void join() { ++workers_; }
    int workers() const { return workers_; }

    /// Processes bands until none is left to claim. Success or failure is recorded in the ListedFile. Any
    /// number of threads may call this at once.
    void work(Worker& worker);

    /// The bytes of input that no worker has started on, or 0 if another worker would not help.
    double unclaimed() const { return !failed_ && workers_ < max_workers_ ? unclaimed_.load() : 0; }

private:
    struct Band {
        std::size_t number = 0;  ///< Counts the bands of all pages, in the order in which they are written.
        std::size_t page = 0;
        Interval rows;  ///< Its rows in the result.
        bool on_gpu = false;
        int threads = 1;
        Task task;
        /// Keeps the input alive if bands share it, instead of using the worker's buffer.
        std::shared_ptr<const Buffer> held;

        // The result as the file stores it, and its mask. Both point into `converted` if the page has output
        // converters.
        std::byte* pixels = nullptr;
        std::uint8_t* mask = nullptr;
        std::shared_ptr<Buffer> converted;
    };

    /// Opens the input and the output, unless another worker has. Returns true if the file must be processed
    /// as whole frames, which the caller then does.
    bool open(StageTimes& times);
    /// The memory that the reader, the writer and the tables need for a page.
    std::uint64_t codec_bytes(std::size_t page) const;
    /// The factor on a page's band memory. Output converters make a second copy of each band.
    int band_copies(std::size_t page) const {
        return file_plan_->sample_plans[page]->output_converters.empty() ? 1 : 2;
    }
    /// The bands for a page if they may use `bytes` of memory.
    Banding banding_of(std::size_t page, bool for_gpu, std::uint64_t bytes) const;
    /// Takes this file's share of the batch's memory budget, waiting until its minimum is free.
    void reserve_memory();
    void run_frames(StageTimes& times);
    std::unique_lock<std::mutex> await_decoding(StageTimes& times);
    /// Claims the next band and reads its input. Unset if the caller should leave the job.
    std::optional<Band> decode(Worker& worker);
    /// Chooses the device, the last row and the number of threads for a band.
    void size_band(Band& band);
    void read(Band& band, Worker& worker);
    int threads_for(const Band& band) const;
    /// The band's share of the input file's size, for scheduling and progress.
    double input_bytes_of(const Band& band) const;
    void convert_output(Band& band, StageTimes& times) const;
    /// Lets the writer do the part of encoding that needs no particular order.
    void prepare(const Band& band, StageTimes& times);
    /// Queues a band for writing, and returns once it is written or the file has failed.
    void encode(const Band& band, Worker& worker);
    void write(const Band& band, StageTimes& times);
    /// Runs `action`, and records any exception as the failure of the file.
    void run_or_fail(const std::function<void()>& action);
    std::string error_message_for(const std::exception& error) const;
    void succeed();
    /// Records the failure. Returns false if the file had already failed.
    bool fail(const std::string& cause);
    void wake_all();

    const Batch& batch_;
    ListedFile& file_;
    MemoryGrant memory_;
    /// The part of `memory_` for codecs and bands. The rest is for prefetching.
    std::uint64_t allowance_ = 0;
    /// The input bytes that no band has claimed. At least 1 until all are claimed.
    std::atomic<double> unclaimed_;
    std::atomic<int> workers_ = 0;
    std::atomic<int> max_workers_ = 1024;
    std::atomic<bool> failed_ = false;

    std::mutex decoding_;                  ///< Guards opening the file, and claiming and reading bands.
    std::atomic<bool> abandoned_ = false;  ///< Interrupts a wait for piped input that is no longer needed.
    std::optional<Output> output_;
    std::optional<FilePlan> file_plan_;
    std::unique_ptr<FileObserver> observer_;
    std::optional<PageSource> source_;
    std::optional<ClippingGuard> guard_;
    std::optional<BandReader> reader_;
    /// Set once the file is open, so that threads can prefetch without holding `decoding_`.
    std::atomic<Reader*> prefetch_reader_ = nullptr;
    Band next_band_;
    std::optional<Banding> banding_;  ///< The banding of the most recently claimed band.

    std::mutex encoding_;  ///< Guards the queue of computed bands, and the reports of progress.
    std::map<std::size_t, std::pair<Band, Worker*>> waiting_;  ///< Computed bands that are not yet written.
    std::size_t next_to_write_ = 0;
    bool writing_ = false;  ///< The thread that sets this has exclusive use of the writer.
    std::unique_ptr<Writer> writer_;
    double reported_bytes_ = 0;  ///< The input bytes that have been reported as progress.
};

}  // namespace pixweld
