// Extended XMP, for a packet that is too long for one APP1 segment. The largest properties move into an
// extension, which is split over further segments and which the main packet names by its MD5 digest. A Page
// holds the two merged into one packet.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "codecs/findings.hpp"

namespace pixweld::jpeg {

/// Merges the properties of all `packets` and of the extension, whose segments are `portions`, into one
/// packet. Both lists come without the segments' identifiers.
std::string join_xmp(const std::vector<std::string_view>& packets,
                     const std::vector<std::string_view>& portions, Findings& findings);

/// The APP1 segments that hold `packet`, extended if necessary.
std::string xmp_segments(const std::string& packet, Findings& findings);

}  // namespace pixweld::jpeg
