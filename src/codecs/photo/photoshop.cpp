#include "codecs/photo/photoshop.hpp"

#include <algorithm>

#include "codecs/photo/bytes.hpp"
#include "core/numbers.hpp"
#include "core/text.hpp"

namespace pixweld::photo {
namespace {

constexpr unsigned iptc_number = 0x404;

}  // namespace

Resources parse_resources(std::string_view bytes) {
    constexpr std::size_t least_size = 12, max_resources = 1 << 16;
    Resources resources;
    while (bytes.size() >= least_size && resources.list.size() < max_resources &&
           has_substring("8BIM MeSa PHUT AgHg DCSR", bytes.substr(0, 4))) {
        // A resource has a signature of 4 bytes, a number of 2, a name with a length byte, and a size of 4.
        const std::size_t name_size = number_at(bytes, 6, 1);
        const std::size_t head = 6 + round_up(1 + name_size, 2) + 4;
        const std::size_t size = number_at(bytes, head - 4, 4);
        if (head + size > bytes.size()) break;
        resources.list.push_back({std::string(bytes.substr(0, 4)), number_at(bytes, 4, 2),
                                  std::string(bytes.substr(7, name_size)),
                                  std::string(bytes.substr(head, size))});
        bytes.remove_prefix(std::min(head + round_up(size, 2), bytes.size()));
    }
    resources.is_whole = bytes.find_first_not_of('\0') == std::string_view::npos;
    return resources;
}

std::string resource_bytes(const Resource& resource) {
    return (resource.signature + big_endian(resource.number, 2) + big_endian(resource.name.size(), 1))
        .append(resource.name)
        .append(1 - resource.name.size() % 2, '\0')
        .append(big_endian(resource.data.size(), 4))
        .append(resource.data)
        .append(resource.data.size() % 2, '\0');
}

std::string take_iptc(std::string& resources) {
    std::size_t start = 0;
    for (Resource& resource : parse_resources(resources).list) {
        const std::size_t size = resource_bytes(resource).size();
        if (resource.number == iptc_number) {
            resources.erase(start, size);
            return std::move(resource.data);
        }
        start += size;
    }
    return "";
}

std::string iptc_resource(std::string_view record) {
    return resource_bytes({.number = iptc_number, .data = std::string(record)});
}

}  // namespace pixweld::photo
