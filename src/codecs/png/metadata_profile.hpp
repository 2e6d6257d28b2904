// PNG's colour chunks as an ICC profile, for the formats that have nothing else.
#pragma once

#include "codecs/page.hpp"

namespace pixweld::png {

/// Takes gAMA, cHRM, sRGB and cICP out of `page`, and gives it the profile that makes it look the same. A
/// cICP that no profile can express, such as PQ or HLG, stays.
void restate_as_profile(Page& page);

}  // namespace pixweld::png
