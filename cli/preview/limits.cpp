#include "preview/limits.hpp"

#include <fmt/format.h>

#include <cmath>

#include "pixweld/error.hpp"

namespace pixweld::cli::limits {

void check_time(double seconds, double limit, std::string_view advice) {
    if (seconds <= limit) return;
    throw UsageError(fmt::format("this would take about {:.0f} s, and the preview's limit is {} s: {}",
                                 std::ceil(seconds), limit, advice));
}

void check_call(double seconds, double bytes, std::string_view advice) {
    check_time(seconds, call_seconds, advice);
    if (bytes <= call_bytes) return;
    throw UsageError(fmt::format("this would take {:.1f} GiB at once, and the preview's limit is {} GiB: {}",
                                 bytes / (1 << 30), call_bytes / (1 << 30), advice));
}

}  // namespace pixweld::cli::limits
