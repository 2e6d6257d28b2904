// The readers of a file's pages, which give their rows as the plans take them.
#pragma once

#include "files/policy/file_plan.hpp"

namespace pixweld {

class PageSource {
public:
    /// `conversion` has pages, not frames, and must outlive the source.
    explicit PageSource(const FilePlan& conversion)
        : conversion_(conversion), first_(opened(*conversion.input.pages)) {}

    Reader& reader() const { return first_; }

    /// Opens the file once more, for a reader at a position of its own. It lives as long as the source.
    Reader& second_reader();

private:
    /// Puts the opening stages of the routes after `stored`, if there are any.
    Reader& opened(Reader& stored);

    const FilePlan& conversion_;
    std::vector<std::unique_ptr<Reader>> readers_;  ///< All but the input's own.
    Reader& first_;
};

}  // namespace pixweld
