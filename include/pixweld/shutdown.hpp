// Ending a process in the middle of `run_files`.
#pragma once

#include "pixweld/export.h"

namespace pixweld {

/// Removes the temporary files of all unfinished outputs, for a process that cannot wait for
/// FileOptions::cancel to work. A signal handler may call it. The caller must then end the process, since
/// threads that come to need a temporary file wait for ever.
PIXWELD_API void abandon_outputs() noexcept;

}  // namespace pixweld
