#include "codecs/sidecars/names.hpp"

#include <algorithm>
#include <array>

#include "core/fork_safety.hpp"
#include "core/text.hpp"

namespace pixweld {
namespace {

/// The names that do not depend on the image's extension. The flag in each is
/// SidecarName::replaces_extension.
const std::vector<SidecarName>& fixed_sidecar_names() {
    using enum SidecarKind;
    return fork_safe_static([] {
        return std::vector<SidecarName>{
            {world_file, ".wld", true},
            {projection, ".prj", true},
            {aux_xml, ".aux.xml", false},
            {mask, ".msk", false},
            {overviews, ".ovr", false},
            {derived, ".msk.ovr", false},
            {derived, ".ovr.msk", false},
            {derived, ".ovr.ovr", false},
            {derived, ".msk.aux.xml", false},
            {derived, ".ovr.aux.xml", false},
            {derived, ".rrd", true},
            {rpc, ".rpb", true},
            {rpc, "_rpc.txt", true},
            {mapinfo, ".tab", true},
            {erdas, ".aux", true},
            {erdas, ".aux", false},
            {attribute_table, ".vat.dbf", false},
            {table_encoding, ".vat.cpg", false},
            {xmp, ".xmp", true},
            {xmp, ".xmp", false},
            {scene, ".imd", true},
            {catalogue, ".xml", false},
        };
    });
}

bool has_fixed_sidecar_ending(std::string_view name) {
    return std::ranges::any_of(fixed_sidecar_names(), [&](const SidecarName& sidecar) {
        return sidecar.kind != SidecarKind::catalogue && name.ends_with(sidecar.ending);
    });
}

/// A world file has the first and last letters of the image's extension, or all of them, and then a w.
std::array<std::string, 2> world_file_endings(std::string_view extension) {
    return {std::string(extension.substr(0, 2)) + extension.back() + 'w', std::string(extension) + 'w'};
}

}  // namespace

std::filesystem::path SidecarName::beside(const std::filesystem::path& image) const {
    const std::string& path = image.native();
    return path.substr(0, path.size() - (replaces_extension ? image.extension().native().size() : 0)) +
           ending;
}

std::vector<SidecarName> sidecar_names_of(const std::filesystem::path& image) {
    std::vector<SidecarName> names;
    const std::string extension = lower_case(image.extension().native());
    if (extension.size() > 2) {
        for (std::string& ending : world_file_endings(extension))
            names.push_back({SidecarKind::world_file, std::move(ending), /*replaces_extension=*/true});
    }
    names.insert(names.end(), fixed_sidecar_names().begin(), fixed_sidecar_names().end());
    return names;
}

bool is_sidecar_name(const std::filesystem::path& path) {
    static constexpr std::array endings = {".tfw",  ".tifw",    ".tiffw",    ".gfw",     ".gtiffw",
                                           ".jgw",  ".jpgw",    ".jpegw",    ".jpw",     ".pgw",
                                           ".pngw", ".tif.xml", ".tiff.xml", ".jpg.xml", ".png.xml"};
    const std::string name = lower_case(path.filename().native());
    return has_fixed_sidecar_ending(name) || name.ends_with(companion_ending) ||
           std::ranges::any_of(endings, [&](const char* ending) { return name.ends_with(ending); });
}

bool may_be_sidecar(std::string_view name) {
    return name.ends_with('w') || name.ends_with(".xml") || name.ends_with(companion_ending) ||
           has_fixed_sidecar_ending(name);
}

std::span<const std::string_view> extensions_with_sidecars() {
    static constexpr auto extensions = std::to_array<std::string_view>(
        {".tif", ".tiff", ".btf",  ".gtiff",  ".cog",     ".png",  ".jpg", ".jpeg", ".jpe", ".jfif",
         ".pnm", ".pbm",  ".pgm",  ".ppm",    ".bmp",     ".gif",  ".jp2", ".j2k",  ".jxl", ".webp",
         ".ecw", ".sid",  ".img",  ".ntf",    ".vrt",     ".asc",  ".bil", ".bip",  ".bsq", ".flt",
         ".dem", ".sdat", ".xyz",  ".las",    ".laz",     ".shp",  ".dxf", ".dwg",  ".csv", ".heic",
         ".dng", ".cr2",  ".cr3",  ".nef",    ".arw",     ".orf",  ".raf", ".rw2",  ".pef", ".psd",
         ".dat", ".tex",  ".gtif", ".geotif", ".geotiff", ".ptif", ".svs", ".ndpi", ".mpo"});
    return extensions;
}

}  // namespace pixweld
