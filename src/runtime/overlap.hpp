// Finds out whether views share any bytes. The views must have their pitches and planes filled in.
#pragma once

#include <span>

#include "core/views.hpp"

namespace pixweld {

/// Whether any plane of `a` overlaps one of `b`. With `is_same_view`, a plane is not compared with
/// itself. Neither may be empty.
bool planes_overlap(const ConstView& a, const ConstView& b, bool is_same_view);

/// Whether the views have exactly the same rows in memory, as an input and its output have in place.
bool are_same_pixels(const ConstView& a, const ConstView& b);

/// The distance from the lowest address of the first plane to the end of the last.
std::size_t bytes_spanned(const ConstView& view);

/// Throws a UsageError if an output overlaps a view of another task.
void refuse_overlaps(std::span<const Task> tasks);

}  // namespace pixweld
