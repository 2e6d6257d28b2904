// Which bytes views share. They have their pitches and planes filled in.
#pragma once

#include <span>

#include "core/views.hpp"

namespace pixweld {

/// Whether any plane of `a` meets one of `b`, apart from itself if they are `the_same`. Neither is empty.
bool planes_overlap(const ConstView& a, const ConstView& b, bool the_same);

/// Whether they are the very same rows.
bool lie_alike(const ConstView& a, const ConstView& b);

/// From the lowest address of the first plane to the highest of the last.
std::size_t bytes_spanned(const ConstView& view);

/// Throws a UsageError if an output overlaps a view of another task.
void refuse_overlaps(std::span<const Task> tasks);

}  // namespace pixweld
