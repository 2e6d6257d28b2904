#include "files/run/file_job.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "files/policy/loss_policy.hpp"
#include "files/run/frame_job.hpp"
#include "files/run/output_commit.hpp"
#include "ir/regions/band_tasks.hpp"

namespace pixweld {
namespace {

/// The limit on memory for strips and tiles that are decoded before a band needs them.
constexpr std::uint64_t max_prefetch_bytes = 64 << 20;

}  // namespace

FileJob::FileJob(const Batch& batch, ListedFile& file)
    : batch_(batch), file_(file), unclaimed_(static_cast<double>(file.size) + 1) {
    if (!file.piped_input) return;
    // No second worker may wait behind the one that reads a pipe's header. The process that feeds this pipe
    // may itself be waiting for a worker to open the next pipe.
    max_workers_ = 1;
    batch.borrows_threads = true;
}

void FileJob::work(Worker& worker) {
    const StageTimes earlier = std::exchange(worker.times, {});
    run_or_fail([&] {
        if (open(worker.times)) run_frames(worker.times);
        while (std::optional<Band> band = decode(worker)) {
            batch_.dispatcher.run(*file_plan_->sample_plans[band->page]->pipeline, band->task, band->on_gpu,
                                  band->threads, worker.times);
            convert_output(*band, worker.times);
            prepare(*band, worker.times);
            encode(*band, worker);
        }
    });
    if (observer_) observer_->add_times(worker.times);
    add(worker.times, earlier);
    // Buffers that a worker keeps for its next file are not charged to the memory budget, so only small ones
    // are kept.
    for (std::optional<Image>* buffer : {&worker.input, &worker.output}) {
        if (*buffer && (*buffer)->size_in_bytes() > batch_.memory.cap() / 32 / batch_.threads)
            buffer->reset();
    }
}

void FileJob::run_or_fail(const std::function<void()>& action) {
    try {
        action();
    } catch (const platform::OutputClosed&) {
        if (!fail("")) return;
        file_.result.status = FileResult::Status::ok;
        file_.output_closed = true;
    } catch (const std::bad_alloc&) {
        fail("there is not enough memory for it");
    } catch (const std::exception& error) {
        fail(error_message_for(error));
    }
}

/// An input that is rewritten during the run looks damaged. If it has changed, that is reported instead of
/// `error`.
std::string FileJob::error_message_for(const std::exception& error) const {
    try {
        if (prefetch_reader_ != nullptr && file_plan_->context.check_unchanged)
            file_plan_->context.check_unchanged();
    } catch (const FileError& change) {
        return change.what();
    }
    return error.what();
}

bool FileJob::open(StageTimes& times) {
    const std::lock_guard lock(decoding_);
    if (file_plan_ || unclaimed_ == 0) return false;
    try {
        const TimedStage stage("open", times.decode);
        batch_.check_cancel();
        // The output is opened first, because the process that feeds the input may be waiting for that.
        output_.emplace(
            file_.destination, file_.piped_output, [this] { batch_.check_cancel(); }, file_.sink);
        const auto cancel_check = [this] {
            batch_.check_cancel();
            if (abandoned_) throw Error("abandoned");
            output_->check();
        };
        file_plan_.swap(file_.opened);
        if (!file_plan_) file_plan_.emplace(file_.open(batch_.pipeline, batch_.options, cancel_check));
        prepare_commit(*output_, *file_plan_, batch_.options);
        if (file_.observer) observer_ = file_.observer(*file_plan_);
        if (file_plan_->is_framed()) {
            batch_.borrows_threads = true;
            unclaimed_ = 0;
            return true;
        }
        if (file_.piped_input) {
            batch_.dispatcher.expect(*file_plan_->plans.front(), file_plan_->inputs().front().size(),
                                     static_cast<double>(file_plan_->pixels));
        }
        if (observer_) attach_observer(*file_plan_, *observer_);
        source_.emplace(*file_plan_);
        if (ClippingGuard::is_needed(*file_plan_)) guard_.emplace(source_->reader(), *file_plan_);
        reader_.emplace(guard_ ? *guard_ : source_->reader(),
                        [this]() -> Reader& { return source_->second_reader(); });
        writer_ = file_.writer ? file_.writer(*file_plan_) : open_page_writer(*output_, *file_plan_);
        check_losses(*file_plan_, batch_.options);
        reserve_memory();
        prefetch_reader_ = file_plan_->input.pages.get();
        return false;
    } catch (...) {
        // Workers that are waiting for the lock must find nothing left to do.
        unclaimed_ = 0;
        throw;
    }
}

std::uint64_t FileJob::codec_bytes(std::size_t page) const {
    const int readers = file_plan_->plans[page]->chain.footprint().wraps_rows ? 2 : 1;
    return readers * source_->reader().memory_for(file_plan_->only_page.value_or(page)) +
           writer_->memory_for(page) + file_plan_->table_bytes;
}

Banding FileJob::banding_of(std::size_t page, bool for_gpu, std::uint64_t bytes) const {
    return {*file_plan_->plans[page],
            file_plan_->inputs()[page].size(),
            for_gpu,
            writer_->row_multiple(page),
            {bytes, batch_.threads, std::ssize(file_plan_->plans) - 1}};
}

void FileJob::reserve_memory() {
    std::uint64_t needed = 0;
    std::uint64_t wanted = 0;
    for (std::size_t page = 0; page < file_plan_->plans.size(); ++page) {
        needed = std::max(
            needed, codec_bytes(page) +
                        band_copies(page) * banding_of(page, /*for_gpu=*/false, /*bytes=*/0).bytes_for(1));
        const Banding largest =
            banding_of(page, batch_.options.device.kind != Device::Kind::cpu, Allowance::unlimited);
        wanted =
            std::max(wanted, codec_bytes(page) + band_copies(page) * largest.bytes_for(largest.max_workers) +
                                 (batch_.threads - largest.max_workers) * largest.thread_bytes);
    }
    const auto size = static_cast<double>(file_.size + 1);
    // A file gets its share by size among the files still to start, and at least one thread's share.
    const double part = std::max(size / (size + batch_.unstarted_bytes), 1.0 / batch_.threads);
    const auto share =
        static_cast<std::uint64_t>(std::min(part, 1.0) * static_cast<double>(batch_.memory.cap()));
    // Only a quarter of the spare memory goes to prefetching, so four times the limit is requested.
    memory_ = batch_.memory.take(needed, std::min(wanted + 4 * max_prefetch_bytes, share));

    // Prefetch memory helps even a single thread: with room for whole strips or tiles, a reader need not
    // decode them incrementally, which is slower.
    const std::uint64_t prefetch_bytes = std::min((memory_.bytes() - needed) / 4, max_prefetch_bytes);
    file_plan_->input.pages->set_decode_ahead_budget(prefetch_bytes);
    allowance_ = memory_.bytes() - prefetch_bytes;
}

void FileJob::run_frames(StageTimes& times) {
    const auto size = static_cast<double>(file_.size);
    const auto count_frame = [&](std::int64_t pixels) {
        ++file_.result.frames;
        file_.result.pixels += pixels;
        if (size == 0 || file_plan_->pixels == 0) return;
        const double share = size * static_cast<double>(pixels) / static_cast<double>(file_plan_->pixels);
        reported_bytes_ += share;
        batch_.advance(share, /*completes_file=*/false);
    };
    process_frames(batch_, *file_plan_, *output_, abandoned_, count_frame, observer_.get(), times);
    succeed();
    batch_.advance(size - reported_bytes_, /*completes_file=*/true);
}

/// Locks `decoding_`. Reading is sequential, so a thread that cannot get the lock prefetches strips or tiles
/// meanwhile.
std::unique_lock<std::mutex> FileJob::await_decoding(StageTimes& times) {
    std::unique_lock lock(decoding_, std::defer_lock);
    while (!lock.try_lock()) {
        if (Reader* const reader = prefetch_reader_; reader != nullptr && !failed_) {
            const TimedStage stage("decode", times.decode);
            if (reader->decode_ahead()) continue;
        }
        lock.lock();
        break;
    }
    return lock;
}

std::optional<FileJob::Band> FileJob::decode(Worker& worker) {
    const std::unique_lock lock = await_decoding(worker.times);
    if (failed_ || unclaimed_ == 0 || workers_ > max_workers_) {
        // The worker leaves while it holds the lock, so that two workers cannot each leave the remaining
        // bands to the other.
        --workers_;
        return std::nullopt;
    }
    try {
        batch_.check_cancel();
        Band band = next_band_;
        size_band(band);
        read(band, worker);

        ++next_band_.number;
        next_band_.rows.begin = band.rows.end;
        if (next_band_.rows.begin == file_plan_->outputs[band.page].height) {
            ++next_band_.page;
            next_band_.rows.begin = 0;
        }
        unclaimed_ = next_band_.page == file_plan_->outputs.size()
                         ? 0
                         : std::max(1.0, unclaimed_ - input_bytes_of(band));
        return band;
    } catch (...) {
        unclaimed_ = 0;
        throw;
    }
}

void FileJob::size_band(Band& band) {
    const Plan& plan = *file_plan_->plans[band.page];
    const Page& page = file_plan_->outputs[band.page];
    band.on_gpu = batch_.dispatcher.wants_gpu();
    if (!banding_ || band.rows.begin == 0 || banding_->on_gpu != band.on_gpu)
        banding_ = banding_of(band.page, band.on_gpu,
                              (allowance_ - codec_bytes(band.page)) / band_copies(band.page));
    max_workers_ = banding_->max_workers;
    band.rows.end = std::min(band.rows.begin + banding_->rows, page.height);
    if (!plan.chain.is_pointwise()) band.threads = threads_for(band);
    if (band.threads > 1) batch_.borrows_threads = true;
}

void FileJob::read(Band& band, Worker& worker) {
    const Plan& plan = *file_plan_->plans[band.page];
    const OpChain& chain = plan.chain;
    const Size size = file_plan_->inputs()[band.page].size();
    const Size result = file_plan_->outputs[band.page].size();
    const auto view_in = [&](std::optional<Image>& buffer, const Format& format, Size rows,
                             std::int64_t min_rows) {
        const std::size_t bytes = format.size_in_bytes(rows.width, std::max(rows.height, min_rows));
        const View whole =
            batch_.dispatcher.reserve(buffer, std::max(bytes, banding_->least_bytes), band.on_gpu);
        return contiguous_view(whole.data, rows, format, whole.memory);
    };
    const auto input_of = [&](std::int64_t rows) {
        return view_in(worker.input, plan.input, {size.width, rows}, banding_->input_rows);
    };
    // The GPU never works in place, so that the CPU can redo the band from the same input if the GPU fails.
    const bool in_place =
        chain.is_pointwise() && !band.on_gpu && plan.input.pixel_size() == plan.output.pixel_size();
    const View output = view_in(in_place ? worker.input : worker.output, plan.output,
                                {result.width, band.rows.size()}, banding_->rows);

    const TimedStage stage("decode", worker.times.decode);
    const std::size_t page = file_plan_->only_page.value_or(band.page);
    if (!chain.resamples()) {
        const BandInput rows = chain.footprint().rows_for(band.rows, size.height);
        const View input = input_of(rows.height());
        reader_->read(page, band.rows, chain.footprint(), bytes_at(input.data));
        band.task = {input, output, rows.first_row};
        return;
    }
    const Interval rows = required_rows(chain, band.rows, size);
    const bool last = band.rows.end == result.height;
    View input;
    if (const std::optional<Interval> held = banding_->held) {
        band.held = reader_->read_shared(page, *held, last);
        const View all = contiguous_view(band.held->data(), {size.width, held->size()}, plan.input);
        input = rows_of(all, rows.begin - held->begin, rows.size());
    } else {
        input = input_of(rows.size());
        const auto next =
            last ? std::nullopt
                 : std::optional(required_rows(chain, {band.rows.end, band.rows.end + 1}, size).begin);
        reader_->read_sliding(page, rows, next, bytes_at(input.data));
    }
    band.task = task_between(chain, input, {size, rows}, output, {result, band.rows});
}

/// The number of threads to compute one band with. Bands may be too few or too large for every thread to have
/// its own. The pool lends only idle threads, so requesting too many costs little.
int FileJob::threads_for(const Band& band) const {
    const double fraction_of_remaining = input_bytes_of(band) / (unclaimed_ + batch_.unstarted_bytes);
    const double part = std::clamp(fraction_of_remaining, 1.0 / max_workers_, 1.0);
    return std::min(static_cast<int>(std::ceil(part * batch_.threads)), banding_->max_threads);
}

double FileJob::input_bytes_of(const Band& band) const {
    return static_cast<double>(file_.size) *
           static_cast<double>(file_plan_->outputs[band.page].width * band.rows.size()) /
           static_cast<double>(file_plan_->output_pixels);
}

void FileJob::convert_output(Band& band, StageTimes& times) const {
    const PixelConverters& converters = file_plan_->sample_plans[band.page]->output_converters;
    const Page& page = file_plan_->outputs[band.page];
    band.pixels = bytes_at(band.task.output.data);
    if (!converters.empty()) {
        const TimedStage stage("encode", times.encode);
        const auto count = static_cast<std::size_t>(page.width * band.rows.size());
        const std::size_t size = count * page.format.pixel_size();
        band.converted = std::make_shared<Buffer>(size + count);
        band.mask = reinterpret_cast<std::uint8_t*>(band.converted->data() + size);
        convert_pixels(converters, {band.pixels, band.converted->data(), band.mask, count});
        band.pixels = band.converted->data();
    }
    if (observer_)
        observer_->on_output_rows(band.page, band.rows.begin,
                                  contiguous_view(band.pixels, {page.width, band.rows.size()}, page.format));
}

void FileJob::prepare(const Band& band, StageTimes& times) {
    const TimedStage stage("encode", times.encode);
    writer_->prepare(band.page, band.rows.begin, band.rows.size(), band.pixels);
}

void FileJob::encode(const Band& band, Worker& worker) {
    std::unique_lock lock(encoding_);
    waiting_.emplace(band.number, std::pair(band, &worker));

    // The thread that is writing also writes the finished bands of other workers. Waking each worker to write
    // its own would leave the writer idle in between, and writing is the bottleneck for a large file.
    while (!writing_ && !failed_ && waiting_.contains(next_to_write_)) {
        const std::pair<Band, Worker*> next = waiting_.at(next_to_write_);
        writing_ = true;
        lock.unlock();
        run_or_fail([&] { write(next.first, worker.times); });
        lock.lock();
        writing_ = false;
        waiting_.erase(next_to_write_++);
        next.second->band_written.notify_one();
    }
    if (failed_) wake_all();
    worker.band_written.wait(lock, [&] { return next_to_write_ > band.number || (failed_ && !writing_); });
    waiting_.erase(band.number);
}

void FileJob::write(const Band& band, StageTimes& times) {
    const bool last =
        band.page + 1 == file_plan_->outputs.size() && band.rows.end == file_plan_->outputs.back().height;
    {
        const TimedStage stage("encode", times.encode);
        if (file_plan_->outputs[band.page].has_mask)
            writer_->write_mask(band.page, band.rows.begin, band.rows.size(), band.mask);
        writer_->write(band.page, band.rows.begin, band.rows.size(), band.pixels);
        if (last) writer_->commit();
    }
    if (last) {
        file_.result.pixels = file_plan_->pixels;
        succeed();
    }
    const std::lock_guard lock(encoding_);
    if (failed_) return;
    reported_bytes_ += input_bytes_of(band);
    batch_.advance(input_bytes_of(band), last);
}

void FileJob::succeed() {
    if (observer_) observer_->finish();
    FileResult& result = file_.result;
    result.status = FileResult::Status::ok;
    file_.notes = std::move(file_plan_->notes);
    for (std::string& warning : warnings_of(file_plan_->findings, file_plan_->container))
        result.warnings.push_back(std::move(warning));
}

bool FileJob::fail(const std::string& cause) {
    const std::lock_guard lock(encoding_);
    if (failed_.exchange(true)) return false;
    file_.result.error = cause;
    wake_all();
    batch_.advance(static_cast<double>(file_.size) - reported_bytes_, /*completes_file=*/true);
    return true;
}

void FileJob::wake_all() {
    for (const auto& [number, entry] : waiting_) entry.second->band_written.notify_one();
}

}  // namespace pixweld
