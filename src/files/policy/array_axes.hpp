// The axes of a .npy output.
#pragma once

#include "files/policy/file_plan.hpp"

namespace pixweld {

/// Gives the conversion's outputs the axes of its input array, or else those that the options name.
void choose_array_axes(FilePlan& conversion, const FileOptions& options);

}  // namespace pixweld
