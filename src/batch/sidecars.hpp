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
    /// The endings of those that `image` has, such as ".tfw". It is one of so many `images`.
    std::vector<std::string> beside(const std::filesystem::path& image, std::size_t images);

private:
    /// For each folder, the names of what could be sidecars, if it has been read.
    std::map<std::string, std::optional<std::unordered_set<std::string>>> folders_;
};

}  // namespace pixweld
