#include "sheet/contact_sheet.hpp"

#include <fmt/format.h>

#include <mutex>

#include "display/samples.hpp"
#include "display/thumbnail.hpp"
#include "files/policy/samples/palettes.hpp"
#include "files/policy/samples/picture_stages.hpp"
#include "files/run/batch.hpp"
#include "sheet/data_url.hpp"
#include "sheet/destination.hpp"
#include "sheet/page.hpp"

namespace pixweld::cli {
namespace {

constexpr std::int64_t sheet_picture_side = 240;

/// What is collected about a file's input, or about its output.
struct SheetSide {
    std::string caption;
    std::optional<Thumbnail> thumbnail;  ///< Shows the first page.
    Clipping clipping;

    PixelStages to_colors;  ///< For samples that are no picture as they are stored.

    SheetSide(const Page& page, Format format, bool is_pictured) {
        if (page.palette) {
            to_colors = {palette_stage(format, *with_transparent_entry(page.palette, format.nodata))};
        } else if (page.storage.white_is_zero) {
            to_colors = {inversion_stage(format, format.type, inverted_nodata(format))};
        } else if (!page.color_key.empty()) {
            to_colors = {color_key_stage(format, page.color_key)};
        }
        if (!to_colors.empty()) format = to_colors.back().to;
        if (!is_pictured) return;
        const Size size = page.orientation > 4 ? Size{page.height, page.width} : page.size();
        caption = fmt::format("{}×{}, {}", size.width, size.height, describe_samples(format));
        thumbnail.emplace(page.size(), plain_format(format), page.orientation, sheet_picture_side);
    }

    SheetPicture picture(const Stretch& stretch) const {
        const Image painted = thumbnail->paint(stretch);
        const std::string label = label_of(thumbnail->look(), stretch);
        return {data_url(painted.view(), thumbnail->is_reduced()), size_of(painted.view()),
                label.empty() ? caption : caption + "; " + label};
    }
};

class SheetObserver final : public FileObserver {
public:
    SheetObserver(SheetEntry& entry, const FilePlan& conversion)
        : entry_(entry), is_framed_(conversion.is_framed()) {
        attempt([&] {
            const SampleRoute& route = *conversion.routes.front();
            // Whole frames are seen as the steps take them.
            const Page opened{.width = conversion.inputs().front().width,
                              .height = conversion.inputs().front().height,
                              .orientation = conversion.inputs().front().orientation};
            before_.emplace(is_framed_ ? opened : conversion.inputs().front(),
                            is_framed_ ? route.source : route.stored, entry.is_pictured);
            after_.emplace(conversion.outputs.front(), route.result.format, entry.is_pictured);
        });
    }

    void see_input(std::size_t page, std::int64_t first_row, const ConstView& rows) noexcept override {
        const double milliseconds = attempt([&] { see(before_.value(), page, first_row, rows); });
        if (is_framed_) return;
        const std::lock_guard lock(mutex_);
        entry_.own_among_decoding += milliseconds;
        entry_.times.decode -= milliseconds;
    }

    void see_output(std::size_t page, std::int64_t first_row, const ConstView& rows) noexcept override {
        attempt([&] { see(after_.value(), page, first_row, rows); });
    }

    void finish() noexcept override {
        if (!entry_.failure.empty()) return;
        entry_.before = before_->clipping;
        entry_.after = after_->clipping;
        if (!entry_.is_pictured || !has_seen_) return;
        attempt([&] {
            const Thumbnail& before = *before_->thumbnail;
            const Thumbnail& after = *after_->thumbnail;
            const Stretch source = stretch_of_source(before.look(), before.sample(), StretchRule::automatic);
            const Stretch result =
                stretch_of_result(after.look(), after.sample(), StretchRule::automatic, source);
            entry_.pictures = {before_->picture(source), after_->picture(result)};
        });
    }

    void add_times(const StageTimes& times) noexcept override {
        const std::lock_guard lock(mutex_);
        add(entry_.times, times);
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
        entry_.own_milliseconds += milliseconds;
        return milliseconds;
    }

    void see(SheetSide& side, std::size_t page, std::int64_t first_row, ConstView rows) {
        std::optional<Image> copy;
        if (plain_format(rows.format) != rows.format) rows = copy.emplace(plain_copy(rows, 1)).view();
        if (!side.to_colors.empty() && page == 0) {
            const View colors = copy.emplace(rows.width, rows.height, side.to_colors.back().to).view();
            for (std::int64_t y = 0; y < rows.height; ++y)
                convert_pixels(side.to_colors, {row_of(rows, y), row_of(colors, y), nullptr,
                                                static_cast<std::size_t>(rows.width)});
            rows = colors;
        }
        if (side.thumbnail && page == 0) side.thumbnail->sampler().take(first_row, rows);
        const Clipping clipping = count_clipped(rows, 1);
        const std::lock_guard lock(mutex_);
        side.clipping += clipping;
        has_seen_ = true;
    }

    SheetEntry& entry_;
    const bool is_framed_;
    std::mutex mutex_;
    std::optional<SheetSide> before_;
    std::optional<SheetSide> after_;
    bool has_seen_ = false;  ///< Stays false for a video without frames.
};

}  // namespace

ContactSheet::ContactSheet(const std::filesystem::path& path, const Pipeline& pipeline,
                           const std::vector<std::string>& inputs, Listing& listing)
    : path_(checked_destination(path, pipeline, inputs, listing)), entries_(listing.files.size()) {
    const auto pending =
        static_cast<std::size_t>(std::ranges::count(listing.files, true, &ListedFile::pending));
    std::size_t place = 0;
    for (std::size_t n = 0; n < entries_.size(); ++n) {
        if (!listing.files[n].pending) continue;
        // Thumbnails are spread evenly over the batch, as the first files of a folder are often alike.
        entries_[n].is_pictured = place++ * most_pictured % pending < most_pictured;
        listing.files[n].observer = [this, n](const FilePlan& conversion) {
            return std::make_unique<SheetObserver>(entries_[n], conversion);
        };
    }
}

void ContactSheet::correct_times(Report& report) const {
    for (const SheetEntry& entry : entries_) report.stages.decode -= entry.own_among_decoding;
}

void ContactSheet::write(std::string_view pipeline, const Report& report) const {
    try {
        Output output(path_, false, {});
        output.append(std::as_bytes(std::span<const char>(sheet_page(pipeline, report, entries_))));
        output.commit();
    } catch (const FileError& error) {
        throw FileError(fmt::format("--report {}: {}", path_.string(), error.what()));
    }
}

}  // namespace pixweld::cli
