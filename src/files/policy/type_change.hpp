// Decides whether a change of sample type rescales the values or keeps them, for both files and arrays.
//
// Between u8, u16 and floats, values are rescaled so that white stays white. Signed and 32-bit integers
// mostly hold heights, counts or labels, so for them the user must choose, unless a step has already set the
// range of the values.
#pragma once

#include "pixweld/files.hpp"

namespace pixweld {

/// Throws a UsageError if the options request both keeping and rescaling the values.
void check_type_options(const FileOptions& options);

/// Sets the white level of `target`, the result of `pipeline` on `source`, as the options request. Throws a
/// UsageError that explains both choices if one is required and the options make none.
void choose_white(const Pipeline& pipeline, const Format& source, Format& target, const FileOptions& options);

}  // namespace pixweld
