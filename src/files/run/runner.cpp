// Distributes the files of a batch among threads. Each thread starts a file of its own, largest first. It
// joins a running file instead when none is left to start, or when that file would otherwise finish long
// after the rest.
#include "files/run/runner.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <set>
#include <thread>

#include "core/fork_safety.hpp"
#include "core/spelling.hpp"
#include "core/stopwatch.hpp"
#include "files/run/file_job.hpp"
#include "pixweld/error.hpp"
#include "platform/thread_pool.hpp"
#include "runtime/device_policy.hpp"
#include "runtime/kernel_file.hpp"
#include "runtime/pipeline_access.hpp"

namespace pixweld {
namespace {

class Scheduler {
public:
    Scheduler(const Batch& batch, const std::vector<ListedFile*>& files) : batch_(batch), files_(files) {}

    /// Picks a job and registers the caller as its worker. Returns null once no job could use another worker.
    std::shared_ptr<FileJob> next() {
        // Destroying a job is slow, and happens when its last pointer goes. These pointers are therefore
        // released after the lock.
        std::vector<std::shared_ptr<FileJob>> running;
        const std::lock_guard lock(mutex_);
        std::erase_if(started_, [](const std::weak_ptr<FileJob>& job) { return job.expired(); });

        std::shared_ptr<FileJob> chosen;
        double longest = 0;
        for (const std::weak_ptr<FileJob>& started : started_) {
            const std::shared_ptr<FileJob>& job = running.emplace_back(started.lock());
            const double share = job ? job->unclaimed() / std::max(job->workers(), 1) : 0;
            if (share <= longest) continue;
            longest = share;
            chosen = job;
        }
        if (const std::atomic<bool>* cancel = batch_.options.cancel; cancel != nullptr && *cancel) {
            for (; next_ < files_.size(); ++next_) files_[next_]->result.error = "interrupted";
        }
        // A new file is started, unless the slowest running one would outlast all the files that are still to
        // start, as shared among the other threads.
        if (next_ < files_.size() &&
            !(chosen && longest * (batch_.threads - chosen->workers() - 1) > batch_.unstarted_bytes)) {
            ListedFile& file = *files_[next_++];
            batch_.unstarted_bytes -= static_cast<double>(file.size);
            chosen = std::make_shared<FileJob>(batch_, file);
            started_.push_back(chosen);
        }
        if (chosen) chosen->join();
        return chosen;
    }

private:
    const Batch& batch_;
    const std::vector<ListedFile*>& files_;
    std::mutex mutex_;
    std::size_t next_ = 0;
    std::vector<std::weak_ptr<FileJob>> started_;
};

class Progress {
public:
    Progress(const FileOptions& options, std::size_t files, double bytes)
        : options_(options), files_(files), bytes_(std::max(bytes, 1.0)) {}

    void advance(double bytes, bool completes_file) noexcept {
        if (!options_.progress) return;
        const std::lock_guard lock(mutex_);
        bytes_done_ += bytes;
        files_done_ += completes_file ? 1 : 0;
        options_.progress(files_done_, files_,
                          files_done_ == files_ ? 1 : std::min(bytes_done_ / bytes_, 1.0));
    }

private:
    const FileOptions& options_;
    const std::size_t files_;
    const double bytes_;
    std::mutex mutex_;
    std::size_t files_done_ = 0;
    double bytes_done_ = 0;
};

/// The file from which the work of the whole batch is estimated, in order to choose a device.
struct TypicalFile {
    const Plan& plan;
    Size size;
    double pixels_per_byte;
};

/// Treats the largest file that opens as typical, because reading every header first would delay a large
/// batch.
TypicalFile typical_file_of(const Pipeline& pipeline, const std::vector<ListedFile*>& files,
                            const FileOptions& options) {
    for (std::size_t n = 0;
         n < std::min<std::size_t>(files.size(), 16) && options.device.kind != Device::Kind::cpu; ++n) {
        // A pipe can be read only once, and opening it may block.
        if (files[n]->piped_input) continue;
        try {
            // The job reuses this plan, because opening a text matrix reads the whole file.
            const FilePlan& file_plan = files[n]->opened.emplace(files[n]->open(pipeline, options));
            return {*file_plan.plans.front(), file_plan.inputs().front().size(),
                    static_cast<double>(file_plan.pixels) / static_cast<double>(files[n]->size + 1)};
        } catch (const std::exception&) {
            // The file's own job will report the error.
        }
    }
    const Pipeline& copy = fork_safe_static([] { return Pipeline(); });
    return {PipelineAccess::plan(copy, Format{}, Format{}), {1, 1}, 0};
}

void create_folder(const std::filesystem::path& folder) {
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (error) throw UsageError("cannot create the folder " + folder.string() + ": " + error.message());
}

void add_results(Report& report, Listing listing) {
    std::set<std::string>& notes = listing.notes;
    report.passed_over = std::move(listing.passed_over);
    report.files.reserve(listing.files.size());
    for (ListedFile& file : listing.files) {
        using enum FileResult::Status;
        const FileResult::Status status = file.result.status;
        ++(status == ok ? report.images : status == failed ? report.failed : report.skipped);
        if (status != ok) {
            file.result.pixels = file.result.frames = 0;
            file.result.warnings.clear();
        }
        report.pixels += file.result.pixels;
        report.frames += file.result.frames;
        report.output_closed |= file.output_closed;
        notes.insert(file.notes.begin(), file.notes.end());
        report.files.push_back(std::move(file.result));
    }
    report.notes.insert(report.notes.end(), notes.begin(), notes.end());
}

void spell_messages(Listing& listing, const OptionSpeller& speller) {
    const auto spell = [&](std::string& message) {
        if (has_marked_option(message)) message = spelled(message, speller);
    };
    for (ListedFile& file : listing.files) {
        spell(file.result.error);
        std::ranges::for_each(file.result.warnings, spell);
        std::ranges::for_each(file.notes, spell);
    }
    std::set<std::string> notes;
    for (const std::string& note : listing.notes) notes.insert(spelled(note, speller));
    listing.notes = std::move(notes);
}

}  // namespace

std::string to_string(FileResult::Status status) {
    return std::array{"ok", "failed", "skipped"}.at(static_cast<std::size_t>(status));
}

Listing list_files(const Pipeline& pipeline, const std::vector<std::filesystem::path>& inputs,
                   const std::filesystem::path& output, const FileOptions& options) {
    Listing listing = with_spelled_errors(options.spell_option, [&] {
        return list_files(inputs, output, kernel_files(PipelineAccess::steps(pipeline)), options);
    });
    spell_messages(listing, options.spell_option);
    return listing;
}

Report run_files(const Pipeline& pipeline, const std::vector<std::filesystem::path>& inputs,
                 const std::filesystem::path& output, const FileOptions& options) {
    const Stopwatch stopwatch;
    Report report = run_listed(pipeline, list_files(pipeline, inputs, output, options), options);
    report.seconds = stopwatch.milliseconds() / 1000;
    return report;
}

Report run_listed(const Pipeline& pipeline, Listing listing, const FileOptions& options) {
    const int threads = platform::thread_count(options.threads);
    open_cpu();  // An invalid PIXWELD_CPU must fail the whole command here, not each file.

    std::vector<ListedFile*> pending;
    double bytes = 0;
    for (ListedFile& file : listing.files) {
        if (!file.pending) continue;
        pending.push_back(&file);
        bytes += static_cast<double>(file.size);
    }
    std::stable_sort(pending.begin(), pending.end(),
                     [](const ListedFile* a, const ListedFile* b) { return a->size > b->size; });

    const TypicalFile typical = typical_file_of(pipeline, pending, options);
    DeviceDispatcher dispatcher(typical.plan, typical.size, typical.pixels_per_byte * bytes, options.device,
                                threads);
    if (!pending.empty() && !listing.folder.empty()) create_folder(listing.folder);

    Progress progress(options, pending.size(), bytes);
    std::atomic<double> unstarted_bytes = bytes;
    std::atomic<bool> borrows_threads = false;
    const Batch batch{pipeline,        options,
                      dispatcher,      threads,
                      pending.size(),  unstarted_bytes,
                      borrows_threads, [&](double done, bool last) {
            progress.advance(done, last); }};
    Scheduler scheduler(batch, pending);
    std::vector<Worker> workers(static_cast<std::size_t>(threads));
    const std::thread::id caller = std::this_thread::get_id();
    platform::parallel_for(workers.size(), threads, [&](std::size_t n) {
        while (const std::shared_ptr<FileJob> job = scheduler.next()) job->work(workers[n]);
        // Pool threads that run out of jobs help with the last bands, but the calling thread only waits.
        // Requesting one more thread makes the pool start a replacement for it.
        if (borrows_threads && std::this_thread::get_id() == caller)
            platform::parallel_for(workers.size() + 1, threads + 1, [](std::size_t) {});
    });

    Report report;
    for (const Worker& worker : workers) add(report.stages, worker.times);
    dispatcher.finish(report);
    spell_messages(listing, options.spell_option);
    add_results(report, std::move(listing));
    return report;
}

}  // namespace pixweld
