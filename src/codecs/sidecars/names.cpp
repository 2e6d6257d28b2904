#include "codecs/sidecars/names.hpp"

#include <algorithm>
#include <array>

#include "core/text.hpp"

namespace pixweld {

bool is_sidecar_name(const std::filesystem::path& path) {
    static constexpr std::array endings = {
        ".tfw", ".tifw",    ".tiffw", ".gfw", ".gtiffw", ".jgw",     ".jpgw",    ".jpegw",   ".jpw",
        ".pgw", ".pngw",    ".pmw",   ".wld", ".prj",    ".aux.xml", ".msk",     ".ovr",     ".aux",
        ".rrd", "_rpc.txt", ".rpb",   ".tab", ".imd",    ".xmp",     ".vat.dbf", ".vat.cpg", ".tif.xml"};
    const std::string name = lower_case(path.filename().native());
    return std::ranges::any_of(endings, [&](const char* ending) { return name.ends_with(ending); });
}

}  // namespace pixweld
