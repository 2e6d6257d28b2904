#include "report/html_report.hpp"

#include <fmt/format.h>

#include <mutex>

#include "core/stopwatch.hpp"
#include "display/thumbnail.hpp"
#include "files/facade/observed_pixels.hpp"
#include "files/facade/plain_images.hpp"
#include "files/facade/report_file.hpp"
#include "report/data_url.hpp"
#include "report/markup.hpp"

namespace pixweld::cli {
namespace {

constexpr std::int64_t report_thumbnail_side = 240;

/// What is collected about a file's input, or about its output.
struct ObservedImage {
    ObservedPixels pixels;
    std::string caption;
    std::optional<Thumbnail> thumbnail;  ///< Shows the first page.
    ClippingCounts clipping;

    ObservedImage(ObservedPixels observed, bool has_thumbnail) : pixels(std::move(observed)) {
        if (!has_thumbnail) return;
        const Size stored = pixels.size();
        // EXIF orientations 5 to 8 swap the axes.
        const Size upright = pixels.orientation() > 4 ? Size{stored.height, stored.width} : stored;
        caption = fmt::format("{}×{}, {}", upright.width, upright.height, describe_samples(pixels.format()));
        thumbnail.emplace(stored, plain_format(pixels.format()), pixels.orientation(), report_thumbnail_side);
    }

    ReportThumbnail picture(const Stretch& stretch) const {
        const Image painted = thumbnail->paint(stretch);
        const std::string label = stretch_label(thumbnail->mapping(), stretch);
        return {data_url(painted.view(), thumbnail->is_reduced()), size_of(painted.view()),
                label.empty() ? caption : caption + "; " + label};
    }
};

/// Fills in one file's entry while the batch processes that file.
class ReportObserver final : public FileObserver {
public:
    ReportObserver(ReportEntry& entry, const FilePlan& file_plan)
        : entry_(entry), is_framed_(file_plan.is_framed()) {
        attempt([&] {
            before_.emplace(ObservedPixels::of_input(file_plan), entry.has_thumbnails);
            after_.emplace(ObservedPixels::of_output(file_plan), entry.has_thumbnails);
        });
    }

    void on_input_rows(std::size_t page, std::int64_t first_row, const ConstView& rows) noexcept override {
        const double milliseconds = attempt([&] { observe_rows(before_.value(), page, first_row, rows); });
        // For a file that runs in bands, the batch counts the time of this call as decoding.
        if (is_framed_) return;
        const std::lock_guard lock(mutex_);
        entry_.overhead_in_decoding += milliseconds;
        entry_.decode_milliseconds -= milliseconds;
    }

    void on_output_rows(std::size_t page, std::int64_t first_row, const ConstView& rows) noexcept override {
        attempt([&] { observe_rows(after_.value(), page, first_row, rows); });
    }

    void finish() noexcept override {
        if (!entry_.failure.empty()) return;
        entry_.before = before_->clipping;
        entry_.after = after_->clipping;
        if (!entry_.has_thumbnails || !has_observed_rows_) return;
        attempt([&] {
            const Thumbnail& before = *before_->thumbnail;
            const Thumbnail& after = *after_->thumbnail;
            const Stretch source = stretch_of_source(before.mapping(), before.grid(), StretchRule::automatic);
            const Stretch result =
                stretch_of_result(after.mapping(), after.grid(), StretchRule::automatic, source);
            entry_.pictures = {before_->picture(source), after_->picture(result)};
        });
    }

    void add_times(const StageTimes& times) noexcept override {
        const std::lock_guard lock(mutex_);
        entry_.decode_milliseconds += times.decode;
        entry_.compute_milliseconds += compute_time(times);
        entry_.encode_milliseconds += times.encode;
    }

private:
    /// Runs `action` and returns the milliseconds that it took. An exception is only recorded in the entry,
    /// since a file must never fail because of the report.
    template <class Action>
    double attempt(const Action& action) {
        const Stopwatch stopwatch;
        try {
            action();
        } catch (const std::exception& error) {
            const std::lock_guard lock(mutex_);
            if (entry_.failure.empty()) entry_.failure = error.what();
        }
        const double milliseconds = stopwatch.milliseconds();
        const std::lock_guard lock(mutex_);
        entry_.overhead_milliseconds += milliseconds;
        return milliseconds;
    }

    /// Adds rows to the image's thumbnail and clipping counts.
    void observe_rows(ObservedImage& image, std::size_t page, std::int64_t first_row, ConstView rows) {
        std::optional<Image> copy;
        rows = image.pixels.viewable(page, rows, copy);
        if (image.thumbnail && page == 0) image.thumbnail->sampler().add_rows(first_row, rows);
        const ClippingCounts clipping = count_clipped(rows, /*threads=*/1);
        const std::lock_guard lock(mutex_);
        image.clipping += clipping;
        has_observed_rows_ = true;
    }

    ReportEntry& entry_;
    const bool is_framed_;  ///< The file runs in whole video frames.
    std::mutex mutex_;
    std::optional<ObservedImage> before_;
    std::optional<ObservedImage> after_;
    bool has_observed_rows_ = false;  ///< Stays false for a video without frames.
};

}  // namespace

HtmlReport::HtmlReport(const std::filesystem::path& path, const Pipeline& pipeline,
                       const std::vector<std::string>& inputs, Listing& listing)
    : entries_(listing.files.size()) {
    try {
        path_ = checked_report_path(path, pipeline, inputs, listing);
    } catch (const Error& error) {
        throw UsageError(fmt::format("--report {}: {}", path.string(), error.what()));
    }
    const auto pending =
        static_cast<std::size_t>(std::ranges::count(listing.files, true, &ListedFile::pending));
    std::size_t place = 0;
    for (std::size_t n = 0; n < entries_.size(); ++n) {
        if (!listing.files[n].pending) continue;
        // Thumbnails are spread evenly over the batch, as the first files of a folder are often alike.
        entries_[n].has_thumbnails = place++ * max_thumbnails % pending < max_thumbnails;
        listing.files[n].observer = [this, n](const FilePlan& file_plan) {
            return std::make_unique<ReportObserver>(entries_[n], file_plan);
        };
    }
}

void HtmlReport::correct_times(Report& report) const {
    for (const ReportEntry& entry : entries_) report.stages.decode -= entry.overhead_in_decoding;
}

void HtmlReport::write(std::string_view pipeline, const Report& report) const {
    try {
        write_report_file(path_, report_markup(pipeline, report, entries_));
    } catch (const FileError& error) {
        throw FileError(fmt::format("--report {}: {}", path_.string(), error.what()));
    }
}

}  // namespace pixweld::cli
