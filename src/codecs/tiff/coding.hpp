// How a page's stored samples are encoded, and the colour conversion that turns them into the pixels that the
// reader delivers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "codecs/findings.hpp"
#include "codecs/page.hpp"
#include "codecs/tiff/lab.hpp"
#include "codecs/tiff/ycbcr.hpp"

namespace pixweld::tiff {

/// An unpacked sample is a stored value, widened to a type that holds it but otherwise unchanged.
struct Coding {
    /// How unpacked samples become colours. `direct` samples are delivered as they are.
    enum class Model { direct, ycbcr, lab };

    int bits = 8;                      ///< BitsPerSample.
    int channels = 1;                  ///< SamplesPerPixel.
    SampleType type = SampleType::u8;  ///< The type of an unpacked sample.
    Model model = Model::direct;
    Ycbcr ycbcr;
    LabEncoding lab = LabEncoding::cie;
    std::optional<double> nodata;  ///< The nodata value as an unpacked sample.

    bool operator==(const Coding&) const = default;

    /// Whether stored samples have the full width of `type`, and so need no unpacking.
    bool fills_type() const { return static_cast<std::size_t>(bits) == 8 * size_of(type); }

    /// Whether stored samples need neither unpacking nor colour conversion.
    bool is_plain() const { return fills_type() && model == Model::direct; }

    /// Converts `count` unpacked pixels from YCbCr or Lab to RGB, in place. Other models stay as they are.
    void convert_colors(std::byte* pixels, std::int64_t count) const;

    /// Copies the nodata value from `page`. It fills the blocks that a sparse file leaves out.
    void adopt_nodata(Page& page, Findings& findings);
};

}  // namespace pixweld::tiff
