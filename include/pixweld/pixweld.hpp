// The whole C++ API.
#pragma once

#include "pixweld/devices.hpp"
#include "pixweld/error.hpp"
#include "pixweld/files.hpp"
#include "pixweld/format.hpp"
#include "pixweld/image.hpp"
#include "pixweld/pipeline.hpp"
#include "pixweld/steps.hpp"

namespace pixweld {

/// "major.minor.patch".
PIXWELD_API const char* version();

}  // namespace pixweld
