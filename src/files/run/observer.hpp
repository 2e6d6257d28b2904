// Looking at a file's pixels while a batch has them. Afterwards they may be gone: an input may have been
// replaced, and either end may be a pipe.
#pragma once

#include "files/policy/file_plan.hpp"

namespace pixweld {

/// Any threads may call it at once. Pages are numbered as the conversion's inputs are, and each of their rows
/// comes once, in no set order. Of frames, only the first comes.
class FileObserver {
public:
    virtual ~FileObserver() = default;

    /// As they are stored, whatever the orientation: a palette's indices, and what lies under a mask.
    virtual void see_input(std::size_t page, std::int64_t first_row, const ConstView& rows) noexcept = 0;
    virtual void see_output(std::size_t page, std::int64_t first_row, const ConstView& rows) noexcept = 0;

    /// The file is written.
    virtual void finish() noexcept = 0;

    /// From each thread that worked on the file. Unless it has frames, decoding includes `see_input`.
    virtual void add_times(const StageTimes& times) noexcept = 0;
};

/// Makes the conversion's reader of pages show `observer` every row, even those that no step needs.
void show_input(FilePlan& conversion, FileObserver& observer);

}  // namespace pixweld
