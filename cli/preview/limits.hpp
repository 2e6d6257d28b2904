// Limits on the work and memory that one request from the page may demand. docs/preview.md lists them for
// users.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace pixweld::cli::limits {

inline constexpr std::size_t request_bytes = 256 << 10;
inline constexpr std::size_t steps = 100;
/// The total over all steps of weights from kernel files. A short text could otherwise demand gigabytes of
/// them.
inline constexpr std::size_t kernel_weights = 8 * 255 * 255;

inline constexpr std::int64_t view_side = 8192;
inline constexpr std::int64_t view_pixels = 4096 * 4096;
inline constexpr double zoom = 64;

/// Wall-clock limits, for each picture and each download.
inline constexpr double view_seconds = 30;
inline constexpr double download_seconds = 300;

// A call to a pipeline cannot be interrupted, so these limits are checked beforehand against an estimate,
// which may be off by a factor of ten.
inline constexpr double call_seconds = 10;
inline constexpr double call_bytes = 1 << 30;
inline constexpr double download_estimated_seconds = 100;

inline constexpr std::uint64_t download_bytes = std::uint64_t{4} << 30;

// These throw a UsageError if the work exceeds a limit. `advice` tells the user what to do instead.
void check_time(double seconds, double limit, std::string_view advice);
void check_call(double seconds, double bytes, std::string_view advice);

}  // namespace pixweld::cli::limits
