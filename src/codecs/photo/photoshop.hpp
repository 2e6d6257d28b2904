// Parses and builds Photoshop's image resource blocks: a list of numbered records, big-endian and padded to
// even lengths. Damage ends the list rather than throwing.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pixweld::photo {

struct Resource {
    std::string signature = "8BIM";
    unsigned number = 0;
    std::string name;
    std::string data;
};

struct Resources {
    std::vector<Resource> list;
    bool is_whole = true;  ///< False if damage ends the list early.
};

Resources parse_resources(std::string_view bytes);
std::string resource_bytes(const Resource& resource);

/// Removes the IPTC record from `resources` and returns it, as TIFF has a separate tag for it.
std::string take_iptc(std::string& resources);

/// Wraps an IPTC record in an image resource block.
std::string iptc_resource(std::string_view record);

}  // namespace pixweld::photo
