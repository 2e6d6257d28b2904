// Files beside an image that hold its georeferencing or metadata, such as a.tfw beside a.tif.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

namespace pixweld {

class Sidecars {
public:
    /// The endings of those that `image` has, such as ".tfw".
    std::vector<std::string> beside(const std::filesystem::path& image);

private:
    struct Folder {
        int images = 0;
        std::optional<std::unordered_set<std::string>>
            names;  ///< Of what could be sidecars, once it is read.
    };

    std::map<std::string, Folder> folders_;
};

}  // namespace pixweld
