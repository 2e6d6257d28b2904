// What an array's shape and type mean as images, given the keywords of a call.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "pixweld/pixweld.hpp"

namespace pixweld::python {

using Dimensions = std::vector<std::int64_t>;

struct Keywords {
    FileOptions common;  ///< Those that `pixweld run` has too.
    std::optional<Format> format;
    std::optional<Format> out_format;
    std::optional<Size> size;
    std::optional<bool> channels_first;
    bool batch = false;
    std::optional<std::int64_t> white;
};

/// The images of one array.
struct Frames {
    Dimensions shape;
    SampleType element;
    Format format;  ///< Never planar: that is a matter of strides.
    Size size;
    bool batched = false;  ///< The first axis counts the images.

    // Not for a packing, whose array is only its bytes.
    int row_axis = 0;       ///< The columns' is the next.
    int channel_axis = -1;  ///< -1 if there is none.

    std::int64_t count() const { return batched ? shape[0] : 1; }
};

/// These throw a UsageError.
Frames frames_of(std::span<const std::int64_t> shape, SampleType element, const Keywords& keywords);
Frames result_of(const Pipeline& pipeline, const Frames& input, const Keywords& keywords);

/// The two halves of `result_of`.
Format result_format(const Pipeline& pipeline, const Format& input, const Keywords& keywords);
Frames result_in(Format format, Size size, const Frames& input, const Keywords& keywords);

/// `result`, as an array that the caller gave for it has it.
Frames fitted_to(Frames result, std::span<const std::int64_t> shape, SampleType element);

/// As NumPy names it.
const char* dtype_name(SampleType type);

}  // namespace pixweld::python
