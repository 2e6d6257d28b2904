// Cleaning up when a process must end in the middle of `run_files`.
#pragma once

#include "pixweld/export.h"

namespace pixweld {

/// Removes the temporary files of all unfinished outputs, for a process that cannot wait for
/// FileOptions::cancel to take effect. It is safe to call from a signal handler. The caller must then end the
/// process, because any thread that later needs a temporary file blocks for ever.
PIXWELD_API void abandon_outputs() noexcept;

}  // namespace pixweld
