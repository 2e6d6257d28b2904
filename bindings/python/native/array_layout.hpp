// Interprets an array's shape and dtype as images, given the keywords of a call, and works out the shape and
// dtype of the result. Only shapes are involved, so this serves Dask arrays too. The functions throw a
// UsageError if the keywords and the array disagree.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "pixweld/pixweld.hpp"

namespace pixweld::python {

using Dimensions = std::vector<std::int64_t>;

/// The keyword arguments of one Python call.
struct Keywords {
    FileOptions common;  ///< The keywords that are also options of `pixweld run`.
    std::optional<Format> format;
    std::optional<Format> out_format;
    std::optional<Size> size;  ///< A frame's size, for a packed format whose shape does not give it.
    std::optional<bool> channels_first;
    bool batch = false;
    std::optional<std::int64_t> white;  ///< The code value that means 1.
};

/// How an array holds one image, or a batch of images of one size.
struct ArrayLayout {
    Dimensions shape;
    SampleType element;  ///< The array's dtype, which for a packed format may differ from `format.type`.
    Format format;       ///< Never marked planar, because that depends on the strides: see `views_of`.
    Size size;
    bool batched = false;  ///< The first axis counts the images.

    // These do not apply to a packed or YUV format, whose array is just its bytes.
    int row_axis = 0;       ///< The axis of the columns is the next one.
    int channel_axis = -1;  ///< -1 if there is none.

    std::int64_t count() const { return batched ? shape[0] : 1; }
};

/// The layout of an input array.
ArrayLayout input_layout(std::span<const std::int64_t> shape, SampleType element, const Keywords& keywords);
/// The layout of the array that `pipeline` makes of `input`.
ArrayLayout result_layout(const Pipeline& pipeline, const ArrayLayout& input, const Keywords& keywords);

/// The two halves of `result_layout`: choosing the result's format, and laying out an array for that format
/// and size.
Format result_format(const Pipeline& pipeline, const Format& input, const Keywords& keywords);
ArrayLayout result_layout_for(Format format, Size size, const ArrayLayout& input, const Keywords& keywords);

/// Checks that the `out=` array has the shape and dtype of `result`, and returns the result's layout in that
/// array.
ArrayLayout layout_in_output(ArrayLayout result, std::span<const std::int64_t> shape, SampleType element);

/// NumPy's name for the type, such as "uint8".
const char* dtype_name(SampleType type);

}  // namespace pixweld::python
