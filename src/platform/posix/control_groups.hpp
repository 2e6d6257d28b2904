// Linux's control groups, by which a container or a job scheduler limits a process.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace pixweld::platform {

struct ControlGroup {
    std::filesystem::path folder;
    int version;
};

/// The process's group for a `controller` such as "cpu", and those above it: the tightest limit counts.
std::vector<ControlGroup> control_groups(const std::string& controller);

}  // namespace pixweld::platform
