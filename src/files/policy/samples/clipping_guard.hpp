// Fails a file if its change of sample type would clip more than half of its valid samples.
//
// The guard wraps the file's reader and counts samples as they are read. It counts only the colour channels
// and the region of each page that the steps use, and leaves out nodata and NaN. Each row is counted once,
// even if no band reads it, so the verdict does not depend on bands, threads or devices. Counting stops as
// soon as the rest of the file cannot change the verdict.
#pragma once

#include <vector>

#include "core/buffer.hpp"
#include "core/interval_set.hpp"
#include "files/policy/file_plan.hpp"

namespace pixweld {

/// The lowest and highest finite values that a sample of `format` can have.
Bounds representable_range(const Format& format);

class ClippingGuard final : public Reader {
public:
    /// Whether any page of `file_plan` could be clipped.
    static bool is_needed(const FilePlan& file_plan);

    /// `reader` must deliver the pages in the format that the pipeline expects. Both arguments must outlive
    /// the guard.
    ClippingGuard(Reader& reader, const FilePlan& file_plan);

    const Contents& contents() const override { return reader_.contents(); }

    /// Both throw a FileError once the verdict is certain, which is at the last counted row at the latest.
    void read(std::size_t page, std::int64_t first_row, std::int64_t rows, std::byte* pixels) override;
    void verify(std::size_t page, std::int64_t first_row, std::int64_t rows) override;

private:
    /// The samples of a page that are counted. It has no rows if the page cannot be clipped.
    struct Region {
        IntervalSet rows;
        IntervalSet columns;
        std::vector<int> channels;
    };

    /// Whether at most half of the valid samples are clipped, even if all the uncounted ones are.
    bool has_passed() const { return clipped_ + uncounted_ <= unclipped_; }
    /// Converts a page number of the file to an index into `FilePlan::inputs()`.
    std::size_t index_of(std::size_t page) const { return page - file_plan_.only_page.value_or(0); }
    void count_row(const SamplePlan& sample_plan, const Region& region, const std::byte* row);

    Reader& reader_;
    const FilePlan& file_plan_;
    std::vector<Region> regions_;
    std::int64_t uncounted_ = 0;  ///< The samples in `regions_` that have not been read yet.
    std::int64_t clipped_ = 0;
    std::int64_t below_ = 0;  ///< How many of the clipped samples are below the range.
    std::int64_t unclipped_ = 0;
    Buffer skipped_row_;
};

}  // namespace pixweld
