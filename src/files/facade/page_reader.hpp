// Reads one page or frame of a file for display, and works out what `run` would make of it, with the same
// formats, checks and warnings. The page is read once; any number of pipelines can then be planned for it
// without touching the file again.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "files/discover/listing.hpp"

namespace pixweld {

/// Throws a FileError if the file's headers show that it cannot be read. Text matrices are not checked, as
/// opening one reads all of it.
void check_headers(const ListedFile& file, const FileOptions& options);

/// What the file's headers say about the page. It keeps no file open, and several threads may use it at once.
class PageInfo {
public:
    /// The size as stored, before `orientation` is applied.
    Size size() const { return page().size(); }
    int orientation() const { return page().orientation; }

    /// The format in which PageReader delivers the pixels: a palette as its colours, a mask as nodata, and
    /// CMYK as its inks. For video it may not be a plain format.
    const Format& format() const { return sample_plans_.front()->source; }

    /// The number of the file's pages or frames. It may be too high for Y4M whose frames have tags.
    std::size_t pages() const { return pages_; }
    bool has_frames() const { return pixweld::has_frames(contents_.container); }

    /// Whether the sides that a resize derives are rounded to even numbers, for subsampled chroma.
    bool has_even_sides() const;

    /// Converts the pixels of a CMYK page to RGB as `run` does, through the page's ICC profile if it has one.
    Image cmyk_to_rgb(const ConstView& inks) const;

private:
    friend class PagePlan;
    friend class PageReader;

    /// `container` is that of the output, if the options choose one. Throws an Error if the page cannot be
    /// run.
    PageInfo(const Contents& contents, std::size_t number, std::optional<Container> container,
             FileOptions options);

    const Page& page() const { return contents_.pages.front(); }

    Contents contents_;  ///< Holds only this page.
    std::size_t pages_;
    std::optional<Container> container_;
    FileOptions options_;
    /// Has one element, of which only the input converters and the source format may be used.
    SamplePlans sample_plans_;
};

/// What `run` would do to a page with one pipeline.
class PagePlan {
public:
    /// Both arguments must outlive it. Throws an Error if `run` would fail.
    PagePlan(const PageInfo& info, const Pipeline& pipeline);

    /// The user's pipeline with the steps that this page needs added, such as those that set it upright.
    const Pipeline& pipeline() const { return *file_plan_.sample_plans.front()->pipeline; }
    const Plan& plan() const { return *file_plan_.plans.front(); }
    const Format& output_format() const { return plan().output; }
    Size output_size() const { return file_plan_.outputs.front().size(); }

    /// Whether the pipeline takes CMYK. If not, a CMYK page must first go through PageInfo::cmyk_to_rgb.
    bool takes_cmyk() const { return file_plan_.sample_plans.front()->source.cmyk; }

    /// The warnings and notes that `run` would print, with options in the library's neutral spelling.
    std::vector<std::string> messages() const;

    /// Whether the input or the output is video. The result must then be computed whole, with `run_frame`.
    bool is_whole_frame() const { return file_plan_.is_framed(); }

    /// `tags` are those that PageReader::read_all returned for the frame.
    void run_frame(const ConstView& input, const StreamTags& tags, const View& output,
                   const RunOptions& options) const;

private:
    FilePlan file_plan_;
};

class PageReader {
public:
    /// Opens the file, and throws an Error if it or the page cannot be run. `options` must outlive the
    /// reader. `cancel_check` is called between bands, and cancels the reading by throwing.
    PageReader(const ListedFile& file, std::size_t number, const FileOptions& options,
               platform::CancelCheck cancel_check);

    const PageInfo& info() const { return info_; }

    // Call only one of the functions below, and only once. They throw a FileError if the file is damaged, or
    // if they need more memory than the options allow.

    /// Reads the page in the format of `info()`. For a video frame, it also sets `tags`.
    Image read_all(StreamTags& tags);

    /// Passes at least the rows `wanted`, which ascend, to `receive` in the plain format.
    void read_rows(std::span<const std::int64_t> wanted,
                   const std::function<void(std::int64_t first_row, const ConstView& rows)>& receive);

private:
    void check_memory(std::uint64_t bytes) const;

    Input input_;
    const std::size_t number_;
    const FileOptions& options_;
    const platform::CancelCheck cancel_check_;
    const PageInfo info_;
    std::optional<ConvertingReader> converting_reader_;  ///< Unset for video.
};

}  // namespace pixweld
