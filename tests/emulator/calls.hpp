// Every entry point of the emulator counts its calls, and fails on request:
// PIXWELD_EMULATOR_FAIL=cuMemAlloc_v2:3 makes the third call and all later ones fail, and
// cuMemAlloc_v2:3:46 gives them that error code. PIXWELD_EMULATOR_TALLY names a file that gets the counts.
#pragma once

#include <optional>
#include <string>

namespace emulator {

/// Adds to a tally that `pixweld_emulator_calls` gives, and returns it.
long count(const char* function, long more);

/// Counts a call, and says whether it is to fail.
bool is_doomed(const char* function);

/// The error code that the request names, if any.
std::optional<int> requested_error();

/// For what a real GPU would turn into a hang or into silent damage.
[[noreturn]] void die(const std::string& reason);

}  // namespace emulator

/// For tests, through dlsym.
extern "C" long pixweld_emulator_calls(const char* function);
