// Lets a caller look at a file's pixels while a batch processes it. They may be unavailable afterwards,
// because the input may have been replaced, and the input or the output may be a pipe.
#pragma once

#include "files/policy/file_plan.hpp"

namespace pixweld {

/// Receives the rows of one file. Several threads may call it at once. Page numbers index
/// `FilePlan::inputs()`. Each row arrives once, in no particular order. For video, only the first frame
/// arrives.
class FileObserver {
public:
    virtual ~FileObserver() = default;

    /// Input rows as they are stored: orientation is not applied, palette indices are not expanded, and
    /// masked pixels keep their values.
    virtual void on_input_rows(std::size_t page, std::int64_t first_row, const ConstView& rows) noexcept = 0;
    virtual void on_output_rows(std::size_t page, std::int64_t first_row, const ConstView& rows) noexcept = 0;

    /// Called once the output has been written successfully.
    virtual void finish() noexcept = 0;

    /// Called by each thread that worked on the file. Except for video, the decoding time includes
    /// `on_input_rows`.
    virtual void add_times(const StageTimes& times) noexcept = 0;
};

/// Wraps the page reader of `file_plan` so that `observer` receives every input row, even rows that no step
/// needs.
void attach_observer(FilePlan& file_plan, FileObserver& observer);

}  // namespace pixweld
