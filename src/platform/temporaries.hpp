// The names that unfinished files have, so that `abandon_outputs` can remove them at any moment.
// Failures are FileErrors that give the cause.
#pragma once

#include <filesystem>
#include <functional>

namespace pixweld::platform {

/// Calls `create` with unused names beside `path` until one is not taken, and returns that one. `create` sets
/// `errno` where it returns false.
std::filesystem::path create_temporary(const std::filesystem::path& path,
                                       const std::function<bool(const char*)>& create);

void rename_temporary(const std::filesystem::path& temporary, const std::filesystem::path& path);
void remove_temporary(const std::filesystem::path& temporary);

/// Runs `changes` to their end before `abandon_outputs` returns, or else does not start them.
void without_interruption(const std::function<void()>& changes);

}  // namespace pixweld::platform
