// Chooses the sample type in which a text matrix is read, from its cells, the steps and the output.
#pragma once

#include "files/policy/file_plan.hpp"

namespace pixweld {

/// Makes the plan's text reader keep as many digits as the steps and the output can, and reports any rounding
/// that remains. Throws a FileError if a cell is too large for the chosen type.
void choose_text_precision(FilePlan& file_plan, const Pipeline& pipeline, const FileOptions& options);

}  // namespace pixweld
