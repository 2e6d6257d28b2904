// Turns the stored rows that a FileObserver is given into the colours that a viewer would see. Stored samples
// may be palette indices, have zero for white, have a transparent colour key, or be packed video.
#pragma once

#include <cstddef>
#include <optional>

#include "files/policy/file_plan.hpp"

namespace pixweld {

/// Describes the first page or frame of a file's input or output. It keeps no reference to the plan, and
/// several threads may use it at once.
class ObservedPixels {
public:
    static ObservedPixels of_input(const FilePlan& file_plan);
    static ObservedPixels of_output(const FilePlan& file_plan);

    /// The size as stored, before `orientation` is applied.
    Size size() const { return size_; }
    int orientation() const { return orientation_; }

    /// The format once indices and the like are resolved to colours. It may still be a video format.
    const Format& format() const { return format_; }

    /// Returns `rows` in a plain format, and for page 0 also resolved to colours. The result is `rows` itself
    /// or points into `buffer`.
    ConstView viewable(std::size_t page, ConstView rows, std::optional<Image>& buffer) const;

private:
    ObservedPixels(const Page& page, const Format& stored);

    Size size_;
    int orientation_;
    Format format_;
    PixelConverters to_colors_;  ///< Empty if the stored samples are colours already.
};

}  // namespace pixweld
