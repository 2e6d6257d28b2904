#include <fstream>

#include "core/text.hpp"
#include "platform/posix/control_groups.hpp"

namespace pixweld::platform {

std::vector<ControlGroup> control_groups(const std::string& controller) {
    const std::filesystem::path root = "/sys/fs/cgroup";
    std::vector<ControlGroup> groups;
    std::ifstream own("/proc/self/cgroup");
    // Each line is NUMBER:CONTROLLERS:/GROUP. In version 2, CONTROLLERS is empty.
    for (std::string line; std::getline(own, line);) {
        const std::size_t first = line.find(':') + 1;
        const std::size_t end = line.find(":/");
        if (end == std::string::npos || end < first) continue;
        const std::string controllers = line.substr(first, end - first);
        if (!controllers.empty() && !has_substring(',' + controllers + ',', ',' + controller + ',')) continue;
        for (std::filesystem::path group = line.substr(end + 2);; group = group.parent_path()) {
            groups.push_back(controllers.empty() ? ControlGroup{root / group, 2}
                                                 : ControlGroup{root / controller / group, 1});
            if (!group.has_relative_path()) break;
        }
    }
    return groups;
}

}  // namespace pixweld::platform
