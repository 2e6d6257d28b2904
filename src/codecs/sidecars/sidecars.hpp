// Loads the sidecars of one image, which describe its first page.
//
// Where sources disagree, GDAL's precedence applies. For the georeferencing of a TIFF or a JPEG that is the
// .aux.xml, the file's own tags and then a world file. For a PNG or a PNM the world file comes first. Nodata
// and other items in an .aux.xml override the file's own, but a mask inside a TIFF overrides a .msk.
#pragma once

#include "codecs/codec.hpp"
#include "codecs/sidecars/aux_xml.hpp"
#include "codecs/sidecars/finder.hpp"

namespace pixweld {

/// A sidecar that was read successfully.
struct Sidecar : FoundSidecar {
    std::string content;  ///< Empty for a mask and for overviews.
};

struct Sidecars {
    std::vector<Sidecar> files;  ///< At most one world file, one .prj and one .aux.xml.
    std::optional<GeoTransform> world_transform;
    AuxXml aux;  ///< Any nodata value that has moved into the page is removed from it.

    /// Null if there is none.
    const Sidecar* find(SidecarKind kind) const;
};

/// Whether GDAL looks for sidecars beside such a file.
inline bool has_sidecars(Container container) {
    return container == Container::tiff || container == Container::png || container == Container::jpeg ||
           container == Container::pnm;
}

/// Whether GDAL gives a world file precedence over an .aux.xml.
inline bool world_file_comes_first(Container container) {
    return container == Container::png || container == Container::pnm;
}

/// The WKT (well-known text) in a .prj. Empty for the older keyword syntax, which an .aux.xml does not
/// accept.
std::string wkt_in(std::string_view projection);

/// The sidecar's name for Findings::drop: what it holds, and its ending.
std::string name_of(const SidecarName& name, std::string_view remark = "");

/// Reads the `found` sidecars, and wraps `reader` so that its pages include what they and GDAL's items add:
/// nodata, a mask, overviews and colours. A damaged sidecar is left out, and reported in the reader's
/// findings.
Sidecars read_sidecars(const std::vector<FoundSidecar>& found, std::unique_ptr<Reader>& reader);

}  // namespace pixweld
