// What the emulated driver and the emulated NVRTC share: the format of compiled code, and reading the
// environment variables that choose the emulated machine. docs/testing.md lists those.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <string>

namespace emulator {

inline long setting(const char* variable, long fallback) {
    const char* value = std::getenv(variable);
    return value != nullptr ? std::stol(value) : fallback;
}

/// The start of the code that the emulated NVRTC produces. A shared library follows it.
struct CodeHeader {
    std::uint64_t size;  ///< The size of the shared library in bytes.
    int compiler;        ///< 12010 for NVRTC 12.1.
    int architecture;    ///< 90 for compute capability 9.0.
    int is_ptx;
    int unused;
};

}  // namespace emulator
