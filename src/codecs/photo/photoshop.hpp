// Photoshop's image resources: a list of numbered records, big-endian and padded to even lengths.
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

/// Takes the IPTC record out of `resources`, as TIFF has a tag of its own for it.
std::string take_iptc(std::string& resources);

/// As one of Photoshop's resources.
std::string iptc_resource(std::string_view record);

}  // namespace pixweld::photo
