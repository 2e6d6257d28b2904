#include "codecs/jpeg/metadata.hpp"
#include "core/numbers.hpp"

namespace pixweld::jpeg {
namespace {

constexpr std::string_view iptc_start = "8BIM\4\4";

}  // namespace

std::string take_iptc(std::string& resources) {
    // Each has a signature, a number, a counted name and counted data. The last two are padded to be even.
    for (std::size_t start = 0; start + 12 <= resources.size();) {
        const std::size_t data = start + 6 + round_up(1 + photo::number_at(resources, start + 6, 1), 2) + 4;
        const std::size_t size = photo::number_at(resources, data - 4, 4);
        if (data + size > resources.size()) break;
        const std::size_t end = data + round_up(size, 2);
        if (resources.compare(start, iptc_start.size(), iptc_start) == 0) {
            std::string record = resources.substr(data, size);
            resources.erase(start, end - start);
            return record;
        }
        start = end;
    }
    return "";
}

std::string iptc_resource(std::string_view record) {
    return (std::string(iptc_start) + photo::big_endian(0, 2) + photo::big_endian(record.size(), 4))
        .append(record)
        .append(record.size() % 2, '\0');
}

}  // namespace pixweld::jpeg
