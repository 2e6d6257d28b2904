#include "files/run/frame_job.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "codecs/frames/writer.hpp"
#include "codecs/frames/y4m.hpp"
#include "files/run/bands/page_source.hpp"

namespace pixweld {
namespace {

/// Four frames let one be read and one be written, while on a GPU the upload of a third overlaps the download
/// of a fourth.
constexpr std::size_t max_frames_in_flight = 4;
/// The memory limit for the frames of all streams in a batch. If frames are huge, fewer are in flight.
constexpr std::uint64_t frames_memory_bytes = std::uint64_t{1} << 30;

/// Admits frames to each stage in order, until the stream ends or a frame fails.
class FrameSequencer {
public:
    enum Stage { reading, computing, writing };

    /// Waits until `frame` is next at `stage`. Returns false if the stream ends before that frame.
    bool await(Stage stage, std::size_t frame) {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return next_.at(stage) == frame || frame >= end_; });
        return frame < end_;
    }

    void finish(Stage stage) {
        const std::lock_guard lock(mutex_);
        ++next_.at(stage);
        changed_.notify_all();
    }

    /// Ends the stream before `frame`, unless it already ends earlier. `failure` is null for a normal end.
    void end_at(std::size_t frame, std::exception_ptr failure) {
        const std::lock_guard lock(mutex_);
        if (frame >= end_) return;
        end_ = frame;
        failure_ = std::move(failure);
        changed_.notify_all();
    }

    void rethrow() const {
        if (failure_) std::rethrow_exception(failure_);
    }

private:
    std::mutex mutex_;
    std::condition_variable changed_;
    std::array<std::size_t, 3> next_ = {};  ///< The frame that is next at each stage.
    std::size_t end_ = std::numeric_limits<std::size_t>::max();
    std::exception_ptr failure_;
};

class FrameJob {
public:
    FrameJob(const Batch& batch, FilePlan& file_plan, Output& output, std::atomic<bool>& abandoned,
             const std::function<void(std::int64_t)>& written, FileObserver* observer)
        : batch_(batch),
          file_plan_(file_plan),
          writer_(output, file_plan.container, file_plan.outputs.front(), file_plan.findings),
          abandoned_(abandoned),
          written_(written),
          observer_(observer),
          memory_(reserve_memory()),
          workers_(memory_.bytes() / frame_bytes()) {
        if (file_plan.input.pages) pages_.emplace(file_plan);
    }

    void run(StageTimes& times) {
        {
            std::vector<std::jthread> threads;
            run_or_end_stream(0, [&] {
                for (std::size_t n = 1; n < workers_.size(); ++n)
                    threads.emplace_back([this, n] { work(n); });
                return true;
            });
            work(0);
        }
        for (const Worker& worker : workers_) add(times, worker.times);
        sequencer_.rethrow();
        const TimedStage stage("encode", times.encode);
        // An interruption also kills the process that feeds the pipe, which must not be mistaken for the end
        // of the stream.
        batch_.check_cancel();
        writer_.commit();
    }

private:
    struct Frame {
        std::size_t page = 0;
        StreamTags tags;
        bool on_gpu = false;
        Task task;
    };

    /// The memory that one frame in flight needs.
    std::uint64_t frame_bytes() const {
        const Plan& plan = *file_plan_.plans.front();
        std::uint64_t bytes = 0;
        for (std::size_t n = 0; n < file_plan_.plans.size(); ++n) {
            const Page& page = file_plan_.inputs()[n];
            bytes = std::max<std::uint64_t>(
                bytes, file_plan_.plans[n]->input.size_in_bytes(page.width, page.height));
        }
        const Page& result = file_plan_.outputs.front();
        bytes += result.format.size_in_bytes(result.width, result.height);
        return plan.converts_on_host() ? 2 * bytes : bytes;
    }

    MemoryGrant reserve_memory() const {
        const std::uint64_t streams = std::min(batch_.files, static_cast<std::size_t>(batch_.threads));
        const std::uint64_t max_bytes = std::min(frames_memory_bytes, batch_.memory.cap()) / streams;
        return batch_.memory.take(frame_bytes(), std::min(max_bytes, max_frames_in_flight * frame_bytes()));
    }

    /// Runs `action`, and ends the stream at `frame` if it returns false or throws.
    bool run_or_end_stream(std::size_t frame, const std::function<bool()>& action) {
        try {
            if (action()) return true;
            sequencer_.end_at(frame, nullptr);
        } catch (...) {
            sequencer_.end_at(frame, std::current_exception());
            abandoned_ = true;
        }
        return false;
    }

    /// The loop of worker number `first`, which takes every frame that is its turn.
    void work(std::size_t first) {
        for (std::size_t n = first; run_or_end_stream(n, [&] { return process_frame(n, workers_[first]); });)
            n += workers_.size();
    }

    bool process_frame(std::size_t number, Worker& worker) {
        Frame frame;
        if (!sequencer_.await(FrameSequencer::reading, number) || !read(number, frame, worker)) return false;
        sequencer_.finish(FrameSequencer::reading);

        if (!sequencer_.await(FrameSequencer::computing, number)) return false;
        // On the CPU one frame at a time uses all threads. On a GPU each frame has its own CUDA stream, so
        // frames may overlap.
        if (frame.on_gpu) sequencer_.finish(FrameSequencer::computing);
        compute(frame, worker);
        if (!frame.on_gpu) sequencer_.finish(FrameSequencer::computing);
        if (observer_ != nullptr && number == 0) {
            observer_->on_input_rows(0, 0, frame.task.input);
            observer_->on_output_rows(0, 0, frame.task.output);
        }

        if (!sequencer_.await(FrameSequencer::writing, number)) return false;
        write(frame, worker);
        sequencer_.finish(FrameSequencer::writing);
        return true;
    }

    bool read(std::size_t number, Frame& frame, Worker& worker) {
        const TimedStage stage("decode", worker.times.decode);
        batch_.check_cancel();
        const Input& input = file_plan_.input;
        if (input.frames) {
            std::optional<StreamTags> tags = next_frame(number);
            if (!tags) return false;
            frame.tags = std::move(*tags);
        } else {
            if (number == file_plan_.inputs().size()) return false;
            frame.page = number;
        }
        const Plan& plan = *file_plan_.plans[frame.page];
        const Size size = file_plan_.inputs()[frame.page].size();
        frame.on_gpu = batch_.dispatcher.wants_gpu();
        const View pixels = view_in(worker.input, size, plan.input, frame.on_gpu);
        frame.task.input = pixels;
        if (input.frames) {
            input.frames->read(bytes_at(pixels.data));
        } else {
            pages_->reader().read(file_plan_.only_page.value_or(frame.page), 0, size.height,
                                  bytes_at(pixels.data));
        }
        // A stream's length may be unknown, so assume that as many pixels will follow as have been read.
        // Whatever the true length, this loses at most the GPU's start-up time against the better device.
        pixels_ += static_cast<double>(size.width * size.height);
        batch_.dispatcher.expect(plan, size, pixels_);
        return true;
    }

    std::optional<StreamTags> next_frame(std::size_t number) const {
        FrameReader& frames = *file_plan_.input.frames;
        const std::optional<std::size_t> wanted = file_plan_.only_page;
        if (!wanted) return frames.next();
        return number == 0 ? std::optional(frames.skip_to(*wanted)) : std::nullopt;
    }

    void compute(Frame& frame, Worker& worker) {
        batch_.check_cancel();
        const Page& result = file_plan_.outputs[frame.page];
        frame.task.output = view_in(worker.output, result.size(), result.format, frame.on_gpu);
        const auto run = [&](const Pipeline& pipeline, const Task& task) {
            batch_.dispatcher.run(pipeline, task, frame.on_gpu, batch_.threads, worker.times);
        };
        file_plan_.run_frame(frame.page, frame.tags, frame.task, run);
    }

    void write(Frame& frame, Worker& worker) {
        const TimedStage stage("encode", worker.times.encode);
        if (file_plan_.fields) file_plan_.fields->update_field_order(frame.tags);
        if (batch_.options.progressive) frame.tags.erase(y4m::interlacing);
        writer_.write(std::move(frame.tags), bytes_at(frame.task.output.data));
        written_(frame.task.input.width * frame.task.input.height);
    }

    View view_in(std::optional<Image>& buffer, Size size, const Format& format, bool on_gpu) {
        const View whole =
            batch_.dispatcher.reserve(buffer, format.size_in_bytes(size.width, size.height), on_gpu);
        return contiguous_view(whole.data, size, format, whole.memory);
    }

    const Batch& batch_;
    FilePlan& file_plan_;
    FrameWriter writer_;
    std::optional<PageSource> pages_;  ///< Set if the input has pages instead of frames.
    std::atomic<bool>& abandoned_;
    const std::function<void(std::int64_t)>& written_;
    FileObserver* const observer_;
    MemoryGrant memory_;
    std::vector<Worker> workers_;
    FrameSequencer sequencer_;
    double pixels_ = 0;  ///< The number of pixels read so far.
};

}  // namespace

void process_frames(const Batch& batch, FilePlan& file_plan, Output& output, std::atomic<bool>& abandoned,
                    const std::function<void(std::int64_t)>& written, FileObserver* observer,
                    StageTimes& times) {
    FrameJob(batch, file_plan, output, abandoned, written, observer).run(times);
}

}  // namespace pixweld
