// What an ImageArray remembers of its samples, and how the keywords of a call override that.
#pragma once

#include <string>
#include <tuple>

#include "arrays.hpp"
#include "files/run/array_route.hpp"

namespace pixweld::python {

/// The fields of Meaning in _images.py: channels_first, alpha, alpha_channel, nodata, bits, maximum and
/// nodata_pixel.
using Meaning =
    std::tuple<bool, std::string, int, std::optional<double>, int, std::uint32_t, std::vector<double>>;

/// A byte for each pixel, which is 1 where it holds data.
using Mask =
    nanobind::ndarray<const std::uint8_t, nanobind::ndim<2>, nanobind::c_contig, nanobind::device::cpu>;

/// An array as a call is to read it.
struct KnownFrames {
    Frames frames;
    SampleFacts facts;
    std::optional<Mask> mask;
    bool remembers_channels_first = false;

    const std::uint8_t* mask_bytes() const { return mask ? mask->data() : nullptr; }
};

/// For an array that remembers nothing. Throws a UsageError.
KnownFrames known_frames_of(const Array& array, const Keywords& keywords);

/// Throws a UsageError if the keywords give the array other axes than its alpha, mask or white belong to.
KnownFrames known_frames_of(const Array& array, const Meaning& meaning, const std::optional<Mask>& mask,
                            Keywords keywords);

Meaning meaning_of(const Format& format, const SampleFacts& facts, bool channels_first);

}  // namespace pixweld::python
