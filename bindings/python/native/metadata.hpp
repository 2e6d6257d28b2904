// Combines the metadata of an ImageArray (alpha, nodata, mask and white) with the keywords of a call, which
// override it. The functions throw a UsageError if the two cannot be combined.
#pragma once

#include <string>
#include <tuple>

#include "arrays.hpp"
#include "files/run/array_plan.hpp"

namespace pixweld::python {

/// The fields of Metadata in _images.py: channels_first, alpha, alpha_channel, nodata, bits, maximum and
/// nodata_pixel.
using Metadata =
    std::tuple<bool, std::string, int, std::optional<double>, int, std::uint32_t, std::vector<double>>;

/// One byte for each pixel, which is 1 where the pixel holds data.
using Mask =
    nanobind::ndarray<const std::uint8_t, nanobind::ndim<2>, nanobind::c_contig, nanobind::device::cpu>;

/// An input array's layout and metadata, once the keywords have been applied.
struct InputArray {
    ArrayLayout layout;
    SampleInfo sample_info;
    std::optional<Mask> mask;
    bool was_read_channels_first = false;

    const std::uint8_t* mask_bytes() const { return mask ? mask->data() : nullptr; }
};

/// Interprets an array that has no metadata.
InputArray interpret_input(const Array& array, const Keywords& keywords);

/// Interprets an ImageArray. Throws if the keywords give it other axes than those that its alpha, mask or
/// white refer to.
InputArray interpret_input(const Array& array, const Metadata& metadata, const std::optional<Mask>& mask,
                           Keywords keywords);

/// The metadata for an ImageArray that holds an image of this format.
Metadata metadata_of(const Format& format, const SampleInfo& sample_info, bool channels_first);

}  // namespace pixweld::python
