// Validates a caller's views and turns them into tasks that a backend can trust.
#pragma once

#include <span>

#include "core/views.hpp"

namespace pixweld {

/// Fills in the pitches and the planes. Throws a UsageError if the views are impossible or overlap, or if the
/// output does not have the size `result`.
Task checked_task(const ConstView& input, const View& output, Size result);

/// Whether two checked views share a byte. Neither may be empty.
bool views_overlap(const ConstView& a, const ConstView& b);

/// The bytes that `view` would span if its planes followed each other. Throws a UsageError if it is
/// impossible.
std::size_t checked_byte_span(ConstView view);

/// Throws a UsageError if an output overlaps an image of the batch other than its own input.
void check_batch_overlaps(std::span<const ConstView> inputs, std::span<const View> outputs);

}  // namespace pixweld
