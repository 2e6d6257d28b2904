// A registry of the temporary names of unfinished files, so that `abandon_outputs` can remove them at any
// moment, even from a signal handler. Failures are FileErrors that give the cause.
#pragma once

#include <filesystem>
#include <functional>

namespace pixweld::platform {

/// Calls `create` with candidate names beside `path` until one is free, then registers and returns that name.
/// `create` must set `errno` when it returns false.
std::filesystem::path create_temporary(const std::filesystem::path& path,
                                       const std::function<bool(const char*)>& create);

void rename_temporary(const std::filesystem::path& temporary, const std::filesystem::path& path);
void remove_temporary(const std::filesystem::path& temporary);

/// Runs `changes` as a unit with respect to `abandon_outputs`: they either complete before it returns, or
/// never start.
void without_interruption(const std::function<void()>& changes);

}  // namespace pixweld::platform
