// Includes the C++ API, apart from pixweld/shutdown.hpp. docs/cpp.md is its manual.
#pragma once

#include "pixweld/devices.hpp"
#include "pixweld/error.hpp"
#include "pixweld/files.hpp"
#include "pixweld/format.hpp"
#include "pixweld/image.hpp"
#include "pixweld/pipeline.hpp"
#include "pixweld/steps.hpp"

namespace pixweld {

/// The library's version, as "major.minor.patch".
PIXWELD_API const char* version();

}  // namespace pixweld
