// The coordinate reference system of a GeoTIFF as well-known text (WKT), for the formats that have no keys.
//
// libgeotiff and PROJ resolve the codes. They are loaded on first use, because loading them takes longer than
// most runs do.
#pragma once

#include "files/metadata/maps/geotiff.hpp"

namespace pixweld {

struct KeyedCrs {
    Crs as_gdal_reads_it;
    std::string with_vertical;  ///< The same, but with a vertical system even where GDAL ignores that.
};

/// Empty if the keys name no system. Throws a FileError with the cause if they cannot be translated.
KeyedCrs crs_of_keys(const GeoKeys& keys);

}  // namespace pixweld
