// The tests that need no textures, as host code.
// NOLINTBEGIN(bugprone-suspicious-include)
#include "library/calls_test.cu"
#include "library/formats_test.cu"
#include "library/steps_test.cu"
// NOLINTEND(bugprone-suspicious-include)
