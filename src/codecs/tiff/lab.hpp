// TIFF's Lab colours as sRGB, through Little CMS.
#pragma once

#include <cstddef>
#include <cstdint>

#include "pixweld/format.hpp"

namespace pixweld::tiff {

enum class LabEncoding {
    cie,  ///< a and b are signed, and white is the largest code.
    icc,  ///< a and b are offset by half their range. In 16 bits, white is 65280.
};

/// In place, for the first three channels of u8 or u16 pixels. White stays white, and colours beyond sRGB are
/// clipped. Any thread may call it.
void lab_to_srgb(std::byte* pixels, SampleType type, int channels, std::int64_t count, LabEncoding encoding);

}  // namespace pixweld::tiff
