// Translates a GeoTIFF's coordinate reference system to well-known text (WKT), for output formats that cannot
// hold GeoTIFF keys.
//
// libgeotiff and PROJ resolve the EPSG codes. They are loaded on first use, because loading them takes longer
// than most runs do.
#pragma once

#include "files/metadata/maps/geotiff.hpp"

namespace pixweld {

/// The coordinate reference system that GeoTIFF keys define.
struct KeyedCrs {
    Crs as_gdal_reads_it;
    std::string with_vertical;  ///< WKT that includes the vertical system even where GDAL ignores it.
};

/// The result is empty if the keys define no system. Throws a FileError that gives the reason if they cannot
/// be translated.
KeyedCrs crs_of_keys(const GeoKeys& keys);

}  // namespace pixweld
