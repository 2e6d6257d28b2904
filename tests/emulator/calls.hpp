// Call counting and fault injection for the emulator's entry points.
//
// PIXWELD_EMULATOR_FAIL=cuMemAlloc_v2:3 makes the third call of that function and all later ones fail, and
// cuMemAlloc_v2:3:46 makes them fail with error 46. PIXWELD_EMULATOR_TALLY names a file that the counts are
// written to at exit.
#pragma once

#include <optional>
#include <string>

namespace emulator {

/// Adds `more` to the named tally, and returns the new total. It is thread-safe.
long count(const char* function, long more);

/// Counts a call, and returns whether PIXWELD_EMULATOR_FAIL makes it fail.
bool should_fail(const char* function);

/// The error code that PIXWELD_EMULATOR_FAIL names, if any.
std::optional<int> requested_error();

/// Aborts the process, for mistakes that would make a real GPU hang or silently corrupt data.
[[noreturn]] void die(const std::string& reason);

}  // namespace emulator

/// Returns a tally. Tests find this function with dlsym.
extern "C" long pixweld_emulator_calls(const char* function);
