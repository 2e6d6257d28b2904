#pragma once

#include "pixweld/image.hpp"
#include "pixweld/pixweld.h"

namespace pixweld::capi {

/// `name` is the argument's, for messages. Throws a UsageError.
View view_from(const pixweld_view* given, const char* name);

/// Without data. Colours in an order that has no name become red first.
pixweld_view described(Size size, const Format& format, Memory memory);

}  // namespace pixweld::capi
