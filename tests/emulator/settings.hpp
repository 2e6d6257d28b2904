// The machine that the emulator plays, which tests choose through the environment: see docs/testing.md.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <string>

namespace emulator {

inline long setting(const char* variable, long usual) {
    const char* value = std::getenv(variable);
    return value != nullptr ? std::stol(value) : usual;
}

/// The start of the emulated compiler's code, which a shared library follows.
struct CodeHeader {
    std::uint64_t size;  ///< Of the library.
    int compiler;        ///< 12010 for NVRTC 12.1.
    int architecture;    ///< 90 for 9.0.
    int is_ptx;
    int unused;
};

}  // namespace emulator
