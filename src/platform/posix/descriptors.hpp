// Helpers for file descriptors, `errno` and `stat` that the POSIX implementations share.
#pragma once

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "pixweld/error.hpp"
#include "platform/files.hpp"

namespace pixweld::platform {

/// The file descriptor in a handle of one of the portable classes.
inline int descriptor(std::intptr_t handle) { return static_cast<int>(handle); }

/// Throws a FileError that reads "cannot `action`", with `errno` as the cause.
[[noreturn]] inline void fail(std::string_view action) {
    const int code = errno;
    throw FileError(fmt::format("cannot {}: {}", action, std::generic_category().message(code)));
}

/// A time beyond the year 2255 is clamped, so that the result cannot overflow.
inline std::int64_t nanoseconds_of(const timespec& time) {
    constexpr std::int64_t max_seconds = 9'000'000'000;
    return std::clamp<std::int64_t>(time.tv_sec, -max_seconds, max_seconds) * 1'000'000'000 + time.tv_nsec;
}

inline FileStatus status_from(const struct stat& status) {
    using enum FileStatus::Kind;
    const mode_t mode = status.st_mode;
    return {S_ISREG(mode)                     ? file
            : S_ISDIR(mode)                   ? folder
            : S_ISFIFO(mode)                  ? pipe
            : S_ISCHR(mode) || S_ISSOCK(mode) ? device
                                              : other,
            {status.st_dev, status.st_ino},
            S_ISREG(mode) ? static_cast<std::uint64_t>(status.st_size) : 0,
            nanoseconds_of(status.st_mtim),
            nanoseconds_of(status.st_ctim),
            static_cast<std::uint32_t>(status.st_nlink)};
}

}  // namespace pixweld::platform
