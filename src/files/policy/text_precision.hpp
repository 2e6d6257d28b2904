// The type that a text matrix is read as, which follows from its cells, the steps and the output.
#pragma once

#include "files/policy/file_plan.hpp"

namespace pixweld {

/// Has the conversion's text reader keep as many digits as the steps and the output can, and reports what
/// is rounded all the same. Throws a FileError if a cell is too large for them.
void choose_text_precision(FilePlan& conversion, const Pipeline& pipeline, const FileOptions& options);

}  // namespace pixweld
