// The kinds and names of sidecars: files beside an image that hold its georeferencing, its mask or other
// metadata, such as a.tfw and a.tif.aux.xml beside a.tif. These functions examine only names, never the disk.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace pixweld {

enum class SidecarKind {
    world_file,
    projection,       ///< ESRI's .prj.
    aux_xml,          ///< GDAL's and ESRI's auxiliary metadata.
    mask,             ///< GDAL's .msk.
    overviews,        ///< GDAL's .ovr.
    derived,          ///< Further overviews, and metadata about them or about the mask.
    rpc,              ///< The rational polynomial coefficients of a satellite's sensor model.
    mapinfo,          ///< MapInfo's .tab, with control points.
    erdas,            ///< ERDAS's .aux.
    attribute_table,  ///< ESRI's .vat.dbf, with a row for each pixel value.
    table_encoding,   ///< The .vat.cpg, which names the attribute table's encoding.
    xmp,
    scene,      ///< A satellite scene's .IMD.
    catalogue,  ///< ArcGIS's description of a data set.
};

struct SidecarName {
    SidecarKind kind;
    std::string ending;
    /// The ending replaces the extension, as in a.prj, rather than following it (a.tif.ovr).
    bool replaces_extension;

    /// The path that this sidecar of `image` has.
    std::filesystem::path beside(const std::filesystem::path& image) const;
};

/// The names that sidecars of `image` can have, in lower case. World files come first, in GDAL's order.
std::vector<SidecarName> sidecar_names_of(const std::filesystem::path& image);

/// Whether a file of this name is a sidecar, and so never an input. Only the name counts, in any letter case.
bool is_sidecar_name(const std::filesystem::path& path);

/// An OME companion is a sidecar of the images that it names, whatever its own stem.
inline constexpr std::string_view companion_ending = ".companion.ome";

/// Whether `name` may be a sidecar of some image. `name` is in lower case.
bool may_be_sidecar(std::string_view name);

/// The extensions, in lower case, of the kinds of file that have sidecars: images, grids and vector data.
std::span<const std::string_view> extensions_with_sidecars();

}  // namespace pixweld
