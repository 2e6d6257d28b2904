// Conversions between the C API's `pixweld_view` and the C++ `View`.
#pragma once

#include "pixweld/image.hpp"
#include "pixweld/pixweld.h"

namespace pixweld::capi {

/// Validates and converts a caller's view. `name` is the argument's name for messages. Throws a UsageError.
View view_from(const pixweld_view* given, const char* name);

/// A view without data that describes an image. If no named format has its channel order, it is described
/// with red first.
pixweld_view describe_view(Size size, const Format& format, Memory memory);

}  // namespace pixweld::capi
