// What a change of sample type does to the numbers, for files and arrays alike.
//
// Between u8, u16 and floats, white becomes white. Signed and 32-bit integers mostly hold heights, counts or
// labels, so there the caller must choose, unless a step has put the values on a scale of its own.
#pragma once

#include "pixweld/files.hpp"

namespace pixweld {

/// Throws a UsageError if the options ask both to keep the numbers and to rescale them.
void check_type_options(const FileOptions& options);

/// Gives `target` the white that the options ask for, as the result of `pipeline` on `source`. Throws a
/// UsageError that offers both choices if the change needs one and the options make none.
void choose_white(const Pipeline& pipeline, const Format& source, Format& target, const FileOptions& options);

}  // namespace pixweld
