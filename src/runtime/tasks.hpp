// From a caller's views to tasks that a backend can trust.
#pragma once

#include "core/views.hpp"

namespace pixweld {

/// Fills in the pitches. Throws a UsageError if the views are impossible, differ in size, or overlap.
Task checked_task(const ConstView& input, const View& output);

}  // namespace pixweld
