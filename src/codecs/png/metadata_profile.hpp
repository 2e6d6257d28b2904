// Converts PNG's colour space chunks to an ICC profile, for output formats that can express colour only that
// way.
#pragma once

#include "codecs/page.hpp"

namespace pixweld::png {

/// Replaces gAMA, cHRM, sRGB and cICP in `page` with an equivalent ICC profile. A cICP that no profile can
/// express, such as PQ or HLG, stays.
void convert_to_icc_profile(Page& page);

}  // namespace pixweld::png
