// Converts TIFF's CIELab and ICCLab colours to sRGB with Little CMS.
#pragma once

#include <cstddef>
#include <cstdint>

#include "pixweld/format.hpp"

namespace pixweld::tiff {

enum class LabEncoding {
    cie,  ///< a and b are signed, and white is the type's largest value.
    icc,  ///< a and b are offset by half their range. In 16 bits, white is 65280.
};

/// Converts the first three channels of u8 or u16 pixels in place. White stays white, and colours outside
/// sRGB are clipped. Any thread may call it.
void lab_to_srgb(std::byte* pixels, SampleType type, int channels, std::int64_t count, LabEncoding encoding);

}  // namespace pixweld::tiff
