// The HTML report of `run --report`. It observes each file while the batch processes it, collecting
// thumbnails, clipping counts and times, and writes one page at the end. It must outlive the batch.
#pragma once

#include <string>

#include "display/clipping.hpp"
#include "files/discover/listing.hpp"

namespace pixweld::cli {

struct ReportThumbnail {
    std::string url;  ///< The encoded thumbnail, as a data URL.
    Size size;
    std::string caption;  ///< Describes the full image: its size, sample format and any stretch.
};

/// What the report has collected about one file.
struct ReportEntry {
    ClippingCounts before;
    ClippingCounts after;
    double decode_milliseconds = 0;
    double compute_milliseconds = 0;
    double encode_milliseconds = 0;
    double overhead_milliseconds = 0;  ///< Time spent on the counts and the thumbnails.
    double overhead_in_decoding = 0;   ///< The part of that time which the batch counted as decoding.
    bool has_thumbnails = false;
    std::vector<ReportThumbnail> pictures;  ///< The input's, then the output's.
    std::string failure;                    ///< Why a file that was written has no counts or thumbnails.
};

/// The time on the CPU and on a GPU, including the copies to and from it.
inline double compute_time(const StageTimes& times) {
    return times.cpu + times.gpu.upload + times.gpu.compute + times.gpu.download;
}

class HtmlReport {
public:
    static constexpr std::size_t max_thumbnails = 120;

    /// Attaches an observer to each file of `listing`. Throws a UsageError if `path` cannot be written, or
    /// would replace anything that the batch reads or writes. `inputs` are the paths on the command line.
    HtmlReport(const std::filesystem::path& path, const Pipeline& pipeline,
               const std::vector<std::string>& inputs, Listing& listing);
    HtmlReport(const HtmlReport&) = delete;
    HtmlReport& operator=(const HtmlReport&) = delete;

    /// Subtracts the report's own overhead from the batch's decoding time.
    void correct_times(Report& report) const;

    /// Writes the page atomically. Throws a FileError.
    void write(std::string_view pipeline, const Report& report) const;

private:
    std::filesystem::path path_;
    /// In the order of the listing's files, which is also that of the Report's.
    std::vector<ReportEntry> entries_;
};

}  // namespace pixweld::cli
