// Parses and builds the .aux.xml sidecar (GDAL's PAM file), in which GDAL and ArcGIS keep the metadata that
// an image's own format cannot hold.
#pragma once

#include "codecs/sidecars/gdal_items.hpp"
#include "codecs/sidecars/world_file.hpp"

namespace pixweld {

/// A coordinate reference system, as text that is passed on without being parsed.
struct Crs {
    std::string definition;    ///< Usually WKT. Empty if there is no CRS.
    std::string axis_mapping;  ///< GDAL's dataAxisToSRSAxisMapping, which gives the order of the axes.
    std::string epoch;         ///< The coordinate epoch of a dynamic CRS. Empty if there is none.

    bool operator==(const Crs&) const = default;
};

/// A ground control point (GCP): a position in the image, and its X, Y and Z on the ground.
struct ControlPoint {
    std::array<double, 2> position;  ///< Column and row, from the corner of the first pixel.
    std::array<double, 3> ground;
    std::string id;
    std::string info;

    bool operator==(const ControlPoint&) const = default;
};

struct AuxXml {
    std::optional<GeoTransform> transform;
    Crs crs;
    std::vector<ControlPoint> points;
    Crs points_crs;   ///< The CRS of the control points, which may differ from `crs`.
    GdalItems items;  ///< Everything else, so that writing it again loses nothing.

    bool operator==(const AuxXml&) const = default;
};

/// Unset if `xml` is damaged.
std::optional<AuxXml> parse_aux_xml(std::string_view xml);

std::string aux_xml_text(const AuxXml& aux);

}  // namespace pixweld
