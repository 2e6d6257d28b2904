// How a program reacts when the user or the system tells it to end. These functions change the whole
// process, so only a program's own code may call them, never the library. A signal that the process was
// started with ignored, as under nohup, stays ignored. Ending the process through them never leaves a
// temporary file behind.
#pragma once

#include <atomic>

namespace pixweld::platform {

/// How long a program may take to stop by itself after the first interruption.
enum class StopDeadline { one_second, none };

/// Makes the first interruption, such as Ctrl-C, set the returned flag, so that the program can stop its work
/// and call `exit_as_interrupted`. A second interruption, or the deadline, ends the process at once.
const std::atomic<bool>& catch_interruptions(StopDeadline deadline);

/// Ends the process as the caught interruption would have, which tells a shell to stop its script too.
[[noreturn]] void exit_as_interrupted();

/// Makes an interruption end the process at once with status 0, for a server that has no other way to end.
void exit_successfully_on_interruption();

/// Makes a write past the limit on a file's size (`ulimit -f`) fail as on a full disk, and not end the
/// process.
void survive_file_size_limit();

/// Makes a write to a pipe without a reader fail, and not end the process.
void survive_broken_pipes();

}  // namespace pixweld::platform
