// Finds the Linux control groups (cgroups) through which a container or a job scheduler limits this process.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace pixweld::platform {

struct ControlGroup {
    std::filesystem::path folder;
    int version;
};

/// The process's group for a `controller` such as "cpu", and all its ancestors. The tightest of their limits
/// applies.
std::vector<ControlGroup> control_groups(const std::string& controller);

}  // namespace pixweld::platform
