// `run --report`: what is noted of each file while a batch has it, for one page in the end.
#pragma once

#include <string>

#include "display/clipping.hpp"
#include "files/discover/listing.hpp"

namespace pixweld::cli {

struct SheetPicture {
    std::string address;  ///< A data URL.
    Size size;
    std::string caption;  ///< Of the image itself: its size, its samples and any stretch.
};

struct SheetEntry {
    Clipping before;
    Clipping after;
    StageTimes times;
    double own_milliseconds = 0;    ///< For the counts and the pictures.
    double own_among_decoding = 0;  ///< The part of that which the batch counts as decoding.
    bool is_pictured = false;
    std::vector<SheetPicture> pictures;  ///< Before and after.
    std::string failure;                 ///< Why a file that was written has neither counts nor pictures.
};

class ContactSheet {
public:
    static constexpr std::size_t most_pictured = 120;

    /// Has the files of `listing` observed. Throws a UsageError if `path` cannot be written, or if it would
    /// replace anything that the batch reads or writes. `inputs` are those that were named.
    ContactSheet(const std::filesystem::path& path, const Pipeline& pipeline,
                 const std::vector<std::string>& inputs, Listing& listing);
    ContactSheet(const ContactSheet&) = delete;
    ContactSheet& operator=(const ContactSheet&) = delete;

    /// Takes the sheet's own time out of that of decoding.
    void correct_times(Report& report) const;

    /// The file appears whole or not at all. Throws a FileError.
    void write(std::string_view pipeline, const Report& report) const;

private:
    std::filesystem::path path_;
    std::vector<SheetEntry> entries_;  ///< As the listing's files, and so as the report's.
};

}  // namespace pixweld::cli
