// Chooses the axes (pages, rows, columns, channels) and their order for a .npy output.
#pragma once

#include "files/policy/file_plan.hpp"

namespace pixweld {

/// The outputs keep the input's axes if that is a .npy file too. Otherwise they get the axes that the options
/// name, if any.
void choose_array_axes(FilePlan& file_plan, const FileOptions& options);

}  // namespace pixweld
