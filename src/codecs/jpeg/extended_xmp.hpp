// XMP that is too long for one segment. Its largest properties go into an extension, which is cut into
// further segments and which the main packet names by its MD5 digest. A Page has the two as one packet.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "codecs/findings.hpp"

namespace pixweld::jpeg {

/// One packet with the properties of all `packets` and of the extension, of which `portions` are the
/// segments. Both come without the marks of their segments.
std::string join_xmp(const std::vector<std::string_view>& packets,
                     const std::vector<std::string_view>& portions, Findings& findings);

/// The segments that hold `packet`.
std::string xmp_segments(const std::string& packet, Findings& findings);

}  // namespace pixweld::jpeg
