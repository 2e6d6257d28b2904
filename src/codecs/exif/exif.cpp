#include "codecs/exif/exif.hpp"

namespace pixweld::exif {

void read_block(std::span<const std::byte> /*block*/, Page& /*page*/, std::vector<std::string>& warnings) {
    warnings.emplace_back("EXIF is not kept");
}

std::vector<std::byte> take_block(Page& /*page*/, std::size_t /*most_bytes*/,
                                  std::vector<std::string>& /*warnings*/) {
    return {};
}

}  // namespace pixweld::exif
