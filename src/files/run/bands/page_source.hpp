// Provides readers that deliver a file's pages in the format that the pipeline expects, which is after the
// input converters of each page's SamplePlan.
#pragma once

#include "files/policy/file_plan.hpp"

namespace pixweld {

class PageSource {
public:
    /// The input of `file_plan` must have pages, not frames. `file_plan` must outlive this object.
    explicit PageSource(const FilePlan& file_plan)
        : file_plan_(file_plan), first_(with_converters(*file_plan.input.pages)) {}

    Reader& reader() const { return first_; }

    /// Opens the file again, to get a reader with an independent position. The reader lives as long as this
    /// object. Throws a FileError if the file has changed.
    Reader& second_reader();

private:
    /// Wraps `stored` in a ConvertingReader if any page has input converters.
    Reader& with_converters(Reader& stored);

    const FilePlan& file_plan_;
    std::vector<std::unique_ptr<Reader>> readers_;  ///< Every reader except the one that the Input owns.
    Reader& first_;
};

}  // namespace pixweld
