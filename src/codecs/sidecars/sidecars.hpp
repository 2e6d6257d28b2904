// What the sidecars of one image say. They describe its first page.
//
// Where sources disagree, GDAL's order counts. For the position of a TIFF or a JPEG that is the .aux.xml, the
// file's own tags and then a world file. For a PNG or a PNM the world file comes first. Nodata and other
// items in an .aux.xml override the file's own, but a mask inside a TIFF overrides a .msk.
#pragma once

#include "codecs/codec.hpp"
#include "codecs/sidecars/aux_xml.hpp"
#include "codecs/sidecars/finder.hpp"

namespace pixweld {

/// A sidecar that is not damaged.
struct Sidecar : FoundSidecar {
    std::string content;  ///< Empty for a mask and for overviews.
};

struct Sidecars {
    std::vector<Sidecar> files;  ///< At most one world file, one .prj and one .aux.xml.
    std::optional<GeoTransform> world_transform;
    AuxXml aux;  ///< Without the nodata that has gone into the page.

    /// Null if there is none.
    const Sidecar* find(SidecarKind kind) const;
};

/// Whether GDAL looks for sidecars beside such a file.
inline bool has_sidecars(Container container) {
    return container == Container::tiff || container == Container::png || container == Container::jpeg ||
           container == Container::pnm;
}

/// Whether GDAL believes a world file before an .aux.xml.
inline bool world_file_comes_first(Container container) {
    return container == Container::png || container == Container::pnm;
}

/// The well-known text in a .prj. Empty for the older syntax of keywords, which an .aux.xml does not take.
std::string wkt_in(std::string_view projection);

/// What a sidecar holds and how it ends, as Findings::drop takes it.
std::string name_of(const SidecarName& name, std::string_view remark = "");

/// Reads `found`, and makes `reader` show what they and GDAL's items add to its pages: nodata, a mask,
/// overviews and colours. A damaged sidecar is left out, and is among the reader's findings.
Sidecars read_sidecars(const std::vector<FoundSidecar>& found, std::unique_ptr<Reader>& reader);

}  // namespace pixweld
