// What one request of the page may ask for. docs/preview.md states these.
#pragma once

#include <cstddef>
#include <cstdint>

namespace pixweld::cli::limits {

inline constexpr std::size_t request_bytes = 256 << 10;
inline constexpr std::size_t steps = 100;
/// Of kernels from files, over all steps: a short text could otherwise ask for gigabytes of them.
inline constexpr std::size_t kernel_weights = 8 * 255 * 255;

inline constexpr std::int64_t view_side = 8192;
inline constexpr std::int64_t view_pixels = 4096 * 4096;
inline constexpr double zoom = 64;

/// Of what is computed at once.
inline constexpr double part_bytes = 1 << 30;

// By the estimate, which refuses before any work. The estimate is rough, so the clock has a say too.
inline constexpr double view_seconds = 10;
inline constexpr double download_seconds = 100;
inline constexpr double overrun = 3;

inline constexpr std::uint64_t download_bytes = std::uint64_t{4} << 30;

}  // namespace pixweld::cli::limits
