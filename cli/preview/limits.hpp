// What one request of the page may ask for. docs/preview.md states these.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace pixweld::cli::limits {

inline constexpr std::size_t request_bytes = 256 << 10;
inline constexpr std::size_t steps = 100;
/// Of kernels from files, over all steps: a short text could otherwise ask for gigabytes of them.
inline constexpr std::size_t kernel_weights = 8 * 255 * 255;

inline constexpr std::int64_t view_side = 8192;
inline constexpr std::int64_t view_pixels = 4096 * 4096;
inline constexpr double zoom = 64;

/// By the clock, for each picture.
inline constexpr double view_seconds = 30;
inline constexpr double download_seconds = 300;

// Nothing can stop a part once it runs, so these go by the estimate, which may be ten times off.
inline constexpr double part_seconds = 10;
inline constexpr double part_bytes = 1 << 30;
inline constexpr double download_estimate = 100;

inline constexpr std::uint64_t download_bytes = std::uint64_t{4} << 30;

// These throw a UsageError for work past a limit. `advice` says what to do instead.
void check_time(double seconds, double limit, std::string_view advice);
void check_part(double seconds, double bytes, std::string_view advice);

}  // namespace pixweld::cli::limits
