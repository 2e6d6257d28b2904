// The HTML report of `run --report`. It observes each file while the batch processes it, collecting
// thumbnails, clipping counts and times, and writes one page at the end. It must outlive the batch.
#pragma once

#include <string>

#include "display/clipping.hpp"
#include "files/discover/listing.hpp"

namespace pixweld::cli {

struct SheetPicture {
    std::string address;  ///< The encoded thumbnail, as a data URL.
    Size size;
    std::string caption;  ///< Describes the full image: its size, sample format and any stretch.
};

/// What the report has collected about one file.
struct SheetEntry {
    Clipping before;
    Clipping after;
    StageTimes times;
    double own_milliseconds = 0;  ///< Time spent on the counts and the thumbnails.
    double own_among_decoding = 0;  ///< The part of that time which the batch counted as decoding.
    bool is_pictured = false;
    std::vector<SheetPicture> pictures;  ///< The input's, then the output's.
    std::string failure;  ///< Why a file that was written has no counts or thumbnails.
};

class ContactSheet {
public:
    static constexpr std::size_t most_pictured = 120;

    /// Attaches an observer to each file of `listing`. Throws a UsageError if `path` cannot be written, or
    /// would replace anything that the batch reads or writes. `inputs` are the paths on the command line.
    ContactSheet(const std::filesystem::path& path, const Pipeline& pipeline,
                 const std::vector<std::string>& inputs, Listing& listing);
    ContactSheet(const ContactSheet&) = delete;
    ContactSheet& operator=(const ContactSheet&) = delete;

    /// Subtracts the report's own overhead from the batch's decoding time.
    void correct_times(Report& report) const;

    /// Writes the page atomically. Throws a FileError.
    void write(std::string_view pipeline, const Report& report) const;

private:
    std::filesystem::path path_;
    /// In the order of the listing's files, which is also that of the Report's.
    std::vector<SheetEntry> entries_;
};

}  // namespace pixweld::cli
