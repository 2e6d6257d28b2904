// The inputs of a batch that share a folder, across all shards. Multi-file sets such as OME-TIFF, whose files
// refer to each other by name, need to know which of their members the batch processes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pixweld {

/// The names of the inputs that are in one folder and whose outputs go into one folder.
class SiblingInputs {
public:
    explicit SiblingInputs(std::vector<std::string> names);

    bool contains(std::string_view name) const;

    // Serialisation, for sending the list to another process.
    std::string packed() const;
    static SiblingInputs unpack(std::string_view text);

private:
    std::vector<std::string> names_;  ///< Sorted.
};

}  // namespace pixweld
