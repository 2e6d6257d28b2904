// Fails a file if its change of type would clip more than half of its valid samples.
//
// The guard stands between a file's reader and its bands, and counts the samples as they are read. It counts
// the colour channels that the steps use, in the part of each page that they use, without nodata and NaN.
// Each row counts once, whether a band wants it or not, so the verdict does not depend on bands, threads or
// devices. Counting ends as soon as the rest of the file cannot change the verdict.
#pragma once

#include <vector>

#include "core/buffer.hpp"
#include "core/interval_set.hpp"
#include "files/policy/file_plan.hpp"

namespace pixweld {

/// The finite numbers that a sample of `format` can be.
Bounds room_in(const Format& format);

class ClippingGuard final : public Reader {
public:
    /// Whether any page of `conversion` could be clipped.
    static bool is_needed(const FilePlan& conversion);

    /// `reader` gives the pages as the steps see them. Both arguments must outlive the guard.
    ClippingGuard(Reader& reader, const FilePlan& conversion);

    const Contents& contents() const override { return reader_.contents(); }

    /// These throw a FileError, at the latest for the last row that counts.
    void read(std::size_t page, std::int64_t first_row, std::int64_t rows, std::byte* pixels) override;
    void verify(std::size_t page, std::int64_t first_row, std::int64_t rows) override;

private:
    /// The samples of a page that count. It has no rows if the page cannot be clipped.
    struct Region {
        IntervalSet rows;
        IntervalSet columns;
        std::vector<int> channels;
    };

    bool has_passed() const { return clipped_ + uncounted_ <= unclipped_; }
    /// The number of a page of the file among those of the conversion.
    std::size_t index_of(std::size_t page) const { return page - conversion_.only_page.value_or(0); }
    void count_row(const SampleRoute& route, const Region& region, const std::byte* row);

    Reader& reader_;
    const FilePlan& conversion_;
    std::vector<Region> regions_;
    std::int64_t uncounted_ = 0;
    std::int64_t clipped_ = 0;
    std::int64_t below_ = 0;  ///< Those of the clipped samples that are too low.
    std::int64_t unclipped_ = 0;
    Buffer skipped_row_;
};

}  // namespace pixweld
