// libFuzzer's entry points. This file is built once for each target, which FUZZ_TARGET names.
#include <csignal>
#include <cstddef>
#include <cstdint>

#include "fuzz/targets.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chose the name.
extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
    // At the limit on CPU time, raise SIGUSR1, which makes libFuzzer finish its current input and report.
    std::signal(SIGXCPU, [](int) { std::raise(SIGUSR1); });
    return 0;
}

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chose the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    fuzz::FUZZ_TARGET({reinterpret_cast<const char*>(data), size});
    return 0;
}
