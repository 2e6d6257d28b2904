// Built once for each target.
#include <csignal>
#include <cstddef>
#include <cstdint>

#include "fuzz/targets.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chose the name.
extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
    // At the limit on CPU time: SIGUSR1 asks libFuzzer to finish its input and to report.
    std::signal(SIGXCPU, [](int) { std::raise(SIGUSR1); });
    return 0;
}

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chose the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    fuzz::FUZZ_TARGET({reinterpret_cast<const char*>(data), size});
    return 0;
}
