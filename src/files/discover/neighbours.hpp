// The inputs of a batch that share a folder, for sets of files that name each other. It covers all shards.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pixweld {

/// The names of inputs that lie in one folder, and whose outputs go into one folder.
class Neighbours {
public:
    explicit Neighbours(std::vector<std::string> names);

    bool contains(std::string_view name) const;

    // As text, for another process.
    std::string packed() const;
    static Neighbours unpack(std::string_view text);

private:
    std::vector<std::string> names_;  ///< Sorted.
};

}  // namespace pixweld
